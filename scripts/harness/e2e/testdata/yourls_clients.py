"""Takes two clients of YOURLS through their calls, in a workspace that has no links."""

import os
import time
import unittest
from datetime import datetime, timezone

import pyourls3
import requests
import yourls
from pyourls3.exceptions import Pyourls3APIError

console, short, key, code = (os.environ[name] for name in ("CONSOLE", "SHORT", "KEY", "CODE"))
same, raises = unittest.TestCase().assertEqual, unittest.TestCase().assertRaisesRegex

by_get = yourls.YOURLSClient(console + "/yourls-api.php", signature=key)
first = by_get.shorten("https://example.com/?a=1&b=2", keyword=code, title="春季 <sale>")
same((first.shorturl, first.keyword, first.url, first.title), (f"{short}/{code}", code, "https://example.com/?a=1&b=2", "春季 <sale>"))
assert abs(datetime.now(timezone.utc) - first.date.replace(tzinfo=timezone.utc)).total_seconds() < 600
same((by_get.expand(code), by_get.expand(first.shorturl)), (first.url, first.url))
with raises(yourls.YOURLSNoLoopError, "loop"):
    by_get.shorten(first.shorturl)
with raises(yourls.YOURLSNoURLError, "url"):
    by_get.shorten("")
with raises(yourls.YOURLSHTTPError, "404"):
    by_get.expand(code + "x")

by_post = pyourls3.Yourls(console, key=key)
second = by_post.shorten("https://example.com/second")["shorturl"]
same(by_post.shorten("https://example.com/second")["shorturl"], second)
same(by_post.expand(second), "https://example.com/second")
same(pyourls3.Yourls(console, user="anyone", passwd=key).expand(code), first.url)
with raises(Pyourls3APIError, "error:keyword"):
    by_post.shorten("https://example.com/third", keyword=code)
with raises(Pyourls3APIError, "short URL not found"):
    by_post.url_stats(code + "x")
with raises(Pyourls3APIError, "forbidden"):
    pyourls3.Yourls(console, key="wrong")

browser = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
same(requests.get(first.shorturl, headers={"User-Agent": browser}, allow_redirects=False).status_code, 302)
while by_get.url_stats(code).clicks == 0:
    time.sleep(0.05)
same(by_post.url_stats(code)["clicks"], 1)
same(by_post.stats(), {"total_links": 2, "total_clicks": 1})
same(by_get.db_stats(), yourls.DBStats(total_clicks=1, total_links=2))


def listed(*args):
    return [link.shorturl for link in by_get.stats(*args)[0]]


same(listed("top", 2), [first.shorturl, second])
same(listed("bottom", 1), [second])
same(listed("last", 1, 1), [first.shorturl])
same(set(listed("rand", 2)), {first.shorturl, second})
of_domain = requests.get(console + "/yourls-api.php", {"signature": key, "action": "db-stats", "format": "json", "domain": os.environ["DOMAIN"]})
same((of_domain.status_code, of_domain.json()["code"]), (400, "error:not_supported"))
