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
  local rest = " HTTP/1.1\r\nHost: " .. wrk.host .. ":" .. wrk.port .. "\r\n"
    .. "Connection: " .. (args[3] or "keep-alive") .. "\r\n"
    .. "Upgrade-Insecure-Requests: 1\r\n"
    .. "User-Agent: Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36\r\n"
    .. "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8\r\n"
    .. "Sec-Fetch-Site: none\r\nSec-Fetch-Mode: navigate\r\nSec-Fetch-Dest: document\r\n"
    .. "Accept-Encoding: gzip, deflate, br\r\nAccept-Language: zh-CN,zh;q=0.9,en;q=0.8\r\n\r\n"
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
