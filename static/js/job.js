// A finished job with nothing to say leads on by itself, and leaves no step for the Back button to trip on.
document.addEventListener("htmx:afterSettle", () => {
  const onward = document.querySelector("#job [data-leads-on]");
  if (onward) location.replace(onward.href);
});
