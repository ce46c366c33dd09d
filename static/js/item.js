// One item on a page of its own: a reviewer's correction, or an editor's decision.

import * as answer from "./answer.js";
import "./page.js";
import * as reader from "./reader.js";

const form = document.querySelector("#answer");
if (form) answer.watch(form, { accept() {}, leave: reader.focus });
reader.open();
