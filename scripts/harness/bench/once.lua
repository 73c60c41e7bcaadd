-- A wrk script that opens each link of a file once, checks the answers, and then stops wrk.
--
-- Its argument is a file with "CODE URL" on each line. An answer is right when it is a URL that
-- was asked for and not yet given, with or without a click id after it.

local ffi = require("ffi")
ffi.cdef("int kill(int, int); int getpid(void);")
local SIGINT = 2

local lines, rest, line
local owed = {}
sent, wrong = 0, 0

function init(args)
  lines, rest = io.lines(args[1]), browser_headers("keep-alive")
  line = lines()
end

function request()
  local code, url = line:match("(%S+) (%S+)")
  sent, owed[url] = sent + 1, (owed[url] or 0) + 1
  local following = lines and lines()
  if following then
    line = following
  elseif lines then
    lines = nil
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT)
  end
  return "GET /" .. code .. rest
end

function response(status, headers)
  local url = status == 302 and headers["Location"] or ""
  url = url:sub(1, (url:find("&hl=", 1, true) or 0) - 1)
  if owed[url] then
    owed[url] = owed[url] > 1 and owed[url] - 1 or nil
  else
    wrong = wrong + 1
  end
end
