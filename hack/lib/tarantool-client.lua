-- Usage: tarantool-client.lua ADDRESS, with SANDBOX_PASSWORD set.
-- Runs the Lua on standard input on the server, and prints what it returns as tab-separated rows.

-- Runs on the server, where a tuple can still be told from a list.
local EVALUATE = [[
local text = ...
local json = require('json')

local function is_list(value)
    return type(value) == 'table' and (#value > 0 or next(value) == nil)
end

local function field(value)
    if value == nil then return '' end
    if type(value) == 'table' or box.tuple.is(value) then return json.encode(value) end
    if type(value) == 'number' and value % 1 == 0 then return ('%.0f'):format(value) end
    if type(value) == 'cdata' then return (tostring(value):gsub('U?LL$', '')) end
    return tostring(value)
end

local function row(value, width)
    if not (width or is_list(value) or box.tuple.is(value)) then return field(value) .. '\n' end
    local fields = {}
    for i = 1, width or #value do fields[i] = field(value[i]) end
    return table.concat(fields, '\t') .. '\n'
end

local function rows(...)
    local count, value = select('#', ...), ...
    if count > 1 then return row({...}, count) end
    if value == nil then return '' end
    if not is_list(value) then return row(value) end
    local lines = {}
    for i = 1, #value do lines[i] = row(value[i]) end
    return table.concat(lines)
end

local chunk, problem = loadstring('return ' .. text, '=input')
if not chunk then chunk, problem = loadstring(text, '=input') end
if not chunk then error(problem, 0) end
return rows(chunk())
]]

local connection = require('net.box').connect(arg[1], {
    user = 'datamart',
    password = os.getenv('SANDBOX_PASSWORD'),
    connect_timeout = 10,
})
local ok, result = pcall(connection.eval, connection, EVALUATE, {io.read('*a')})
if ok then
    io.stdout:write(result)
else
    io.stderr:write(tostring(result), '\n')
end
io.stdout:flush()
os.exit(ok and 0 or 1)
