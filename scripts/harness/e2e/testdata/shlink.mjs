// Takes Shlink's SDK through each of its calls, in a workspace that has one domain and no links.
import assert from "node:assert/strict";
import { get } from "node:http";
import { setTimeout } from "node:timers/promises";
import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";

const { CONSOLE: baseUrl, SHORT: short, KEY: apiKey, DOMAIN: host, CODE: code } = process.env;
const uncalled = new Set(Object.getOwnPropertyNames(ShlinkApiClient.prototype).filter((name) => name !== "constructor"));
const client = new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey });
const api = new Proxy({}, { get: (_, name) => (uncalled.delete(name), client[name].bind(client)) });
const same = assert.deepEqual;
const refused = (call, status, type, more = {}) => assert.rejects(call, { status, type: `https://shlink.io/api/error/${type}`, ...more });
const invalid = (call, field) => refused(call, 400, "invalid-data", { invalidElements: [field] });
const open = (path, headers) => new Promise((done) => get(`${short}/${path}`, { headers }, (answer) => done(answer.resume().headers.location)));
const person = { "User-Agent": "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36", "Accept-Language": "de" };

same((await api.health()).status, "pass");
await refused(api.mercureInfo(), 501, "mercure-not-configured");
await refused(new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey: "wrong" }).listTags(), 401, "invalid-api-key");
const domains = await api.listDomains();
same(domains.data.map((d) => [d.domain.split(":")[0], d.isDefault]), [["127.0.0.1", true], [host, false]]);
const domain = domains.data[1].domain;

const a = await api.createShortUrl({ longUrl: "https://example.com/b?x=1&y=2", customSlug: `${code}/a`, title: "春季", tags: ["red", "a/b"], validUntil: "2099-01-01T08:00:00+08:00", maxVisits: "50" });
same(a, {
  shortCode: `${code}/a`, shortUrl: `${short}/${code}/a`, longUrl: "https://example.com/b?x=1&y=2", dateCreated: a.dateCreated, domain: null, title: "春季", tags: ["red", "a/b"],
  crawlable: false, forwardQuery: true, hasRedirectRules: false, visitsSummary: { total: 0, nonBots: 0, bots: 0 },
  meta: { validSince: null, validUntil: "2099-01-01T00:00:00+00:00", maxVisits: 50 },
});
same(await api.getShortUrl(a), a);
const b = await api.createShortUrl({ longUrl: "https://example.com/C", domain, pathPrefix: "p-", shortCodeLength: 5, tags: ["red", "blue"], title: "Zed" });
assert.match(b.shortCode, /^p-\w{5}$/);
same(b.domain, domain);
const c = await api.createShortUrl({ longUrl: "https://example.com/a", title: "apple" });
same((await api.createShortUrl({ longUrl: c.longUrl, findIfExists: true })).shortCode, c.shortCode);
await refused(api.createShortUrl({ longUrl: c.longUrl, customSlug: a.shortCode, findIfExists: true }), 400, "non-unique-slug", { customSlug: a.shortCode });
await invalid(api.createShortUrl({ longUrl: "javascript:alert(1)" }), "longUrl");
await invalid(api.createShortUrl({ longUrl: c.longUrl, maxVisits: "many" }), "maxVisits");
await invalid(api.createShortUrl({ longUrl: c.longUrl, crawlable: true }), "crawlable");
await invalid(api.createShortUrl({ longUrl: c.longUrl, customSlug: "rest/v3/tags" }), "customSlug");
await invalid(api.createShortUrl({ longUrl: c.longUrl, domain: "elsewhere.example" }), "domain");

const rule = { longUrl: "https://example.com/de", conditions: [{ type: "device", matchKey: null, matchValue: "mobile" }, { type: "language", matchKey: null, matchValue: "de" }] };
const rules = { defaultLongUrl: c.longUrl, redirectRules: [{ ...rule, priority: 1 }] };
same(await api.setShortUrlRedirectRules(c, { redirectRules: [rule] }), rules);
await invalid(api.setShortUrlRedirectRules(c, { redirectRules: [{ ...rule, conditions: [{ type: "ip-address", matchValue: "192.0.2.1" }] }] }), "redirectRules");
same(await api.getShortUrlRedirectRules(c), rules);
same(await api.setShortUrlRedirectRules(c, rules), rules);
await invalid(api.setShortUrlRedirectRules(c, { ...rules, defaultLongUrl: "https://example.com/elsewhere" }), "defaultLongUrl");

for (const n of [1, 2, 3]) same(await open(`${a.shortCode}?n=${n}`, { ...person, Referer: `https://example.org/${n}` }), `${a.longUrl}&n=${n}`);
for (const _ of [1, 2]) same(await open(b.shortCode, { "User-Agent": "Googlebot/2.1", Host: host }), b.longUrl);
same(await open(c.shortCode, person), rule.longUrl);
while ((await api.getVisitsOverview()).nonOrphanVisits.total < 6) await setTimeout(50);
same(await api.getVisitsOverview(), { nonOrphanVisits: { total: 6, nonBots: 4, bots: 2 }, orphanVisits: { total: 0, nonBots: 0, bots: 0 } });

const listed = async (params, ...links) => same((await api.listShortUrls(params)).data.map((l) => l.shortCode), links.map((l) => l.shortCode), JSON.stringify(params));
await listed({}, c, b, a);
await listed({ orderBy: { field: "longUrl", dir: "ASC" } }, c, a, b);
await listed({ orderBy: { field: "title", dir: "DESC" } }, a, b, c);
await listed({ orderBy: { field: "nonBotVisits", dir: "DESC" } }, a, c, b);
await listed({ orderBy: { field: "visits", dir: "DESC" } }, a, b, c);
await listed({ tags: ["blue", "a/b"] }, b, a);
await listed({ tags: ["red", "blue"], tagsMode: "all" }, b);
await listed({ excludeTags: ["red", "blue"], excludeTagsMode: "all" }, c, a);
await listed({ domain: "DEFAULT", excludePastValidUntil: true, excludeMaxVisitsReached: true }, c, a);
await listed({ searchTerm: "春" }, a);
await listed({ startDate: a.dateCreated, endDate: c.dateCreated }, c, b, a);
await listed({ endDate: "2001-01-01T00:00:00+00:00" });
await listed({ page: 2, itemsPerPage: 2 }, a);
same((await api.listShortUrls({ page: 2, itemsPerPage: 2 })).pagination, { currentPage: 2, pagesCount: 2, itemsPerPage: 2, itemsInCurrentPage: 1, totalItems: 3 });
await invalid(api.listShortUrls({ page: 11, itemsPerPage: 10000 }), "page");
await invalid(api.listShortUrls({ apiKeyName: "mine" }), "apiKeyName");

const visits = (await api.getShortUrlVisits(a)).data;
same(visits.map((v) => [v.referer, v.userAgent, v.potentialBot, v.visitedUrl]).sort(), [1, 2, 3].map((n) => [`https://example.org/${n}`, person["User-Agent"], false, a.shortUrl]));
for (const page of [1, 2, 3, 4]) same((await api.getShortUrlVisits(a, { page, itemsPerPage: 1 })).data, visits.slice(page - 1, page));
const counted = async (call, n) => same([(await call).data.length, (await call).pagination.totalItems], [n, n]);
await counted(api.getTagVisits("red", { excludeBots: false }), 5);
await counted(api.getTagVisits("red", { excludeBots: true }), 3);
await counted(api.getTagVisits("a/b"), 3);
await counted(api.getDomainVisits(domain), 2);
await counted(api.getDomainVisits("DEFAULT"), 4);
await counted(api.getNonOrphanVisits(), 6);
await counted(api.getNonOrphanVisits({ startDate: "2099-01-01T00:00:00+00:00" }), 0);
await counted(api.getOrphanVisits(), 0);
await refused(api.getTagVisits("none"), 404, "tag-not-found");
await refused(api.getDomainVisits("none.example"), 404, "domain-not-found");
await invalid(api.deleteShortUrlVisits(a), "visits");
same(await api.deleteOrphanVisits(), { deletedVisits: 0 });

same((await api.tagsStats()).data.at(-1), { tag: "red", shortUrlsCount: 2, visitsSummary: { total: 5, nonBots: 3, bots: 2 } });
await refused(api.editTag({ oldName: "red", newName: "blue" }), 409, "tag-conflict");
await api.editTag({ oldName: "red", newName: "green" });
await api.deleteTags(["blue", "a/b"]);
same((await api.listTags()).data, ["green"]);

const edited = await api.updateShortUrl(a, { title: null, maxVisits: null, forwardQuery: false, crawlable: false });
same([edited.title, edited.meta, edited.forwardQuery, edited.tags, edited.visitsSummary.total], [null, { ...a.meta, maxVisits: null }, false, ["green"], 3]);
same((await api.updateShortUrl(b, { domain, title: "new" })).title, "new");
await invalid(api.updateShortUrl(a, { domain }), "domain");
const { meta: dated } = await api.updateShortUrl(b, { validSince: "2030-01-01T08:00:00+0800", validUntil: "2030-02-01" });
same([dated.validSince, dated.validUntil], ["2030-01-01T00:00:00+00:00", "2030-02-01T00:00:00+00:00"]);
await api.deleteShortUrl(b);
await refused(api.getShortUrl(b), 404, "short-url-not-found", { shortCode: b.shortCode });

const redirects = { baseUrlRedirect: "https://example.com/home", regular404Redirect: "https://example.com/404", invalidShortUrlRedirect: "https://example.com/404" };
same(await api.editDomainRedirects({ domain, ...redirects }), redirects);
await invalid(api.editDomainRedirects({ domain, ...redirects, regular404Redirect: "https://example.com/other" }), "regular404Redirect");
await invalid(api.editDomainRedirects({ domain, ...redirects, regular404Redirect: null }), "regular404Redirect");
await invalid(api.editDomainRedirects({ domain, regular404Redirect: null }), "regular404Redirect");
same([...uncalled], []);
