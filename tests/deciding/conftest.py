from tests.browser.conftest import browser, new_page, visit  # noqa: F401
from tests.commands.conftest import workbench  # noqa: F401
from tests.pages.conftest import signed_in  # noqa: F401
