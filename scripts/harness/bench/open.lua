-- A wrk script that opens short links as a browser would, and checks the answers.
--
-- Arguments: a file with "CODE URL" on each line, a file with one line number of the first on
-- each line, and "close" for a new connection each time. A URL of "-" expects a 404.
--
-- wrk does not say which request an answer belongs to, so an answer is right when more requests
-- for its destination have been sent than answered.

local requests, urls, order, owed = {}, {}, {}, {}
local place = 0
sent, wrong = 0, 0

function init(args)
  local rest = browser_headers(args[3] or "keep-alive")
  for line in io.lines(args[1]) do
    local code, url = line:match("(%S+) (%S+)")
    requests[#requests + 1], urls[#urls + 1], owed[url] = "GET /" .. code .. rest, url, 0
  end
  for line in io.lines(args[2]) do
    order[#order + 1] = tonumber(line)
  end
  -- A collection would show as the server's latency.
  collectgarbage()
  collectgarbage("stop")
end

function request()
  place = place % #order + 1
  local url = urls[order[place]]
  sent, owed[url] = sent + 1, owed[url] + 1
  return requests[order[place]]
end

function response(status, headers)
  local url = (status == 302 and headers["Location"]) or (status == 404 and "-") or ""
  if (owed[url] or 0) > 0 then
    owed[url] = owed[url] - 1
  else
    wrong = wrong + 1
  end
end
