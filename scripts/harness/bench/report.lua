-- Follows each of the other scripts, and prints one line for the benchmark to read.

local only

function setup(thread)
  only = thread
end

function done(summary, latency)
  local e = summary.errors
  local failed = only:get("wrong") + e.connect + e.read + e.write + e.timeout
  print("result", only:get("sent"), summary.requests, failed, summary.duration, latency:percentile(99))
end
