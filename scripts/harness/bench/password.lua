-- A wrk script that sends a link's password form as a crowd would: each request is another visit,
-- from one of many addresses.
--
-- Arguments: the code, its destination, its password, and the number of addresses.

local path, url, password, addresses, run
sent, wrong = 0, 0

function init(args)
  path, url, password, addresses, run = "/" .. args[1], args[2], args[3], tonumber(args[4]), os.time()
end

function request()
  sent = sent + 1
  local n = sent % addresses
  return wrk.format("POST", path, {
    ["Content-Type"] = "application/x-www-form-urlencoded",
    ["User-Agent"] = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36",
    ["X-Forwarded-For"] = ("10.0.%d.%d"):format(math.floor(n / 256), n % 256),
  }, ("password=%s&visit=%d-%d-%d"):format(password, addresses, run, sent))
end

function response(status, headers)
  if status ~= 303 or headers["Location"] ~= url then
    wrong = wrong + 1
  end
end
