-- Follows each of the other scripts, and prints one line for the benchmark to read.

local only

-- All of a browser's request that follows its path.
function browser_headers(connection)
  return " HTTP/1.1\r\nHost: " .. wrk.host .. ":" .. wrk.port .. "\r\n"
    .. "Connection: " .. connection .. "\r\n"
    .. "Upgrade-Insecure-Requests: 1\r\n"
    .. "User-Agent: Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36\r\n"
    .. "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8\r\n"
    .. "Sec-Fetch-Site: none\r\nSec-Fetch-Mode: navigate\r\nSec-Fetch-Dest: document\r\n"
    .. "Accept-Encoding: gzip, deflate, br\r\nAccept-Language: zh-CN,zh;q=0.9,en;q=0.8\r\n\r\n"
end

function setup(thread)
  only = thread
end

function done(summary, latency)
  local e = summary.errors
  local failed = only:get("wrong") + e.connect + e.read + e.write + e.timeout
  print("result", only:get("sent"), summary.requests, failed, summary.duration, latency:percentile(99))
end
