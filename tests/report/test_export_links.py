"""Links to code have the forge's form, and hold nothing but a web address."""

import pytest

from daimon_ls.report.export.links import to_code

GITHUB = "https://github.com/acme/shop/blob/HEAD/a/b.py#L4-L8"
PASSWORD = "hunter" + "2"


@pytest.mark.parametrize(
    ("origin", "link"),
    [
        ("git@github.com:acme/shop.git", GITHUB),
        ("ssh://git@ssh.github.com:443/acme/shop.git", GITHUB),
        ("https://github.com/acme/shop/", GITHUB),
        (f"https://ada:{PASSWORD}@github.com/acme/shop.git", GITHUB),
        (f"https://{PASSWORD}@github.com/acme/shop.git?token={PASSWORD}", GITHUB),
        ("git@gitlab.com:a/b/c.js.git", "https://gitlab.com/a/b/c.js/-/blob/HEAD/a/b.py#L4-8"),
        ("ssh://git@gitlab.a.io:2222/a/b", "https://gitlab.a.io/a/b/-/blob/HEAD/a/b.py#L4-8"),
        ("http://gitlab.a.io:8080/a/b", "http://gitlab.a.io:8080/a/b/-/blob/HEAD/a/b.py#L4-8"),
        ("git@bitbucket.org:a/b.git", "https://bitbucket.org/a/b/src/HEAD/a/b.py#lines-4:8"),
        ("https://codeberg.org/a/b", "https://codeberg.org/a/b/src/branch/HEAD/a/b.py#L4-L8"),
        ("https://git.example.com/acme/shop", None),
        ("git@github-work:acme/shop.git", None),
        ("git@github.com-work:acme/shop.git", None),
        ("/srv/github.com/acme/shop.git", None),
        ("file://github.com/acme/shop", None),
        ("javascript://github.com/acme/shop", None),
        ("javascript:alert(1)//github.com/acme/shop", None),
        ("https://github.com/acme/shop)![x](y", None),
        ("https://github.com/acme/../shop", None),
        (None, None),
    ],
)
def test_each_origin(origin, link):
    assert to_code(origin, "a/b.py", 4, 8) == link


@pytest.mark.parametrize(
    ("place", "ending"),
    [
        (("a/", None, None), "HEAD/a"),
        (("a.py", 4, 4), "HEAD/a.py#L4"),
        (("a (1)#é.py", None, None), "HEAD/a%20%281%29%23%C3%A9.py"),
    ],
)
def test_each_place(place, ending):
    assert to_code("git@github.com:acme/shop.git", *place).endswith(ending)


def test_no_path_leads_out_of_the_repository():
    assert to_code("git@github.com:acme/shop.git", "../../../other", None, None) is None
