-- Finds and deletes versions by the commits that opened and closed them. A request bounds sys_to with from and before.
local call, tuples = (...).call, (...).tuples
local fiber = require('fiber')
local history = {}
local BATCH, PAGE, PAGE_BYTES, IDLE_SECONDS = 1000, 20000, 1024 * 1024, 60

local function index_on(space, field)
    local at = call.position(call.format(space), field)
    for _, row in ipairs(box.space._vindex:select(space.id)) do
        local index = space.index[row[2]]
        if index.type == 'TREE' and index.parts[1].fieldno == at then return index end
    end
end

local function by(space, field)
    return index_on(space, field) or call.outdated('the index of ' .. space.name .. ' on ' .. field)
end

local function within(tuple, request)
    local closed = tuple.sys_to ~= nil and tonumber(tuple.sys_to)
    return closed and closed >= tonumber(request.from) and closed < tonumber(request.before)
end

-- The index's own count never yields. An iterator stays valid while others write.
function history.count_closed(request)
    -- The plan that asks may be the one that is to make the space or its index.
    local space = box.space[request.space]
    if space == nil then return 0 end
    local index, count, seen = index_on(space, 'sys_to'), 0, 0
    for _, tuple in (index or space):pairs(index and request.from, {iterator = 'GE'}) do
        local counts = within(tuple, request)
        if index and not counts then break end
        count, seen = count + (counts and 1 or 0), seen + 1
        if seen % BATCH == 0 then fiber.yield() end
    end
    return count
end

function history.newest_closed(request)
    local last = by(call.space(request.space), 'sys_to'):select(request.before, {iterator = 'LT', limit = 1})[1]
    return last ~= nil and within(last, request) and tonumber(last.sys_to)
end

-- Takes an iterator, and returns as many of its tuples as go into one answer.
local function page_of(...)
    local page, bytes = {}, 0
    for _, tuple in ... do
        page[#page + 1], bytes = tuple, bytes + call.size(tuple)
        if #page == PAGE or bytes >= PAGE_BYTES then break end
    end
    return page
end

-- A page of the versions that expire would delete for this request.
function history.closed_page(request)
    local space = call.space(request.space)
    local options = {iterator = 'GE', offset = request.offset, limit = math.min(PAGE, request.limit - request.offset)}
    local page = page_of(ipairs(by(space, 'sys_to'):select(request.from, options)))
    while #page > 0 and not within(page[#page], request) do page[#page] = nil end
    tuples.send(page)
    return {fields = tuples.names(space)}
end

function history.expire(request)
    local space, deleted = call.space(request.space), 0
    repeat
        local before = deleted
        call.transaction(function()
            local limit = math.min(BATCH, request.limit - deleted)
            for _, tuple in ipairs(by(space, 'sys_to'):select(request.from, {iterator = 'GE', limit = limit})) do
                if not within(tuple, request) then break end
                space:delete(call.key(space, tuple))
                deleted = deleted + 1
            end
        end)
    until deleted == before or deleted == request.limit
    return deleted
end

-- The least value of a field from request.from on.
function history.least(request)
    local space = call.space(request.space)
    local first = by(space, request.field):select(request.from, {iterator = 'GE', limit = 1})[1]
    return first ~= nil and first[request.field] ~= nil and tonumber(first[request.field])
end

local function has_predecessor(closed, space, tuple, cn)
    local key = call.key(space, tuple)
    table.remove(key)
    for _, earlier in closed.index[0]:pairs(key, {iterator = 'REQ'}) do
        if earlier.sys_from < cn then return earlier.sys_to == cn - 1 end
    end
    return false
end

local function has_successor(closed, actual, tuple, cn)
    local key = call.key(closed, tuple)
    key[#key] = cn
    return actual:get(key) ~= nil or closed:get(key) ~= nil
end

-- An index that is not unique can only be resumed by counting from its start, so a reading keeps its iterator from call to
-- call. One that DDL has cut short just ends, and so it is the counting that decides where the reading ends.
local function next_page(index, request)
    call.held.readings = call.held.readings or {}
    local readings, now = call.held.readings, fiber.clock()
    for id, reading in pairs(readings) do
        if now - reading.used > IDLE_SECONDS then readings[id] = nil end
    end
    local reading = request.offset == 0 and {offset = 0, index:pairs(request.value)} or readings[request.reading]
    local page = reading and reading.offset == request.offset and page_of(unpack(reading)) or {}
    if #page == 0 then
        readings[request.reading] = nil
        return page_of(ipairs(index:select(request.value, {offset = request.offset, limit = PAGE})))
    end
    readings[request.reading], reading.offset, reading.used = reading, reading.offset + #page, now
    return page
end

-- A page of the versions that have one value in a field, and whether each is half of an update.
function history.versions_at(request)
    local space, closed = call.space(request.space), call.space(request.history)
    local page, paired = next_page(by(space, request.field), request), {}
    for i, tuple in ipairs(page) do
        if request.field == 'sys_from' then
            paired[i] = has_predecessor(closed, space, tuple, request.value)
        else
            paired[i] = has_successor(closed, call.space(request.actual), tuple, request.value + 1)
        end
    end
    tuples.send(page)
    return {fields = tuples.names(space), paired = paired}
end

return history
