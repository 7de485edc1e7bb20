import pytest

from tests.editors.scenery import team_of_two


@pytest.fixture
def team(world):
    return team_of_two(world)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A failed VS Code scene leaves a screenshot and the extension's log."""
    try:
        return (yield)
    except BaseException:
        if window := item.funcargs.get("window"):
            picture = window.data / f"{item.name}.png"
            window.page.screenshot(path=picture)
            print(f"Screenshot: {picture}\n{window.log()}")
        raise
