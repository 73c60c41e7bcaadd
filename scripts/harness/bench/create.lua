-- A wrk script that creates links. Its argument is the API key.

local header
sent, wrong = 0, 0

function init(args)
  header = { ["Authorization"] = "Bearer " .. args[1], ["Content-Type"] = "application/json" }
end

function request()
  sent = sent + 1
  local body = '{"url":"https://shop.example.com/spring-sale/offer?utm_source=sms&recipient=' .. sent .. '"}'
  return wrk.format("POST", "/api/v1/links", header, body)
end

function response(status)
  if status ~= 201 then
    wrong = wrong + 1
  end
end
