-- An operation's staged rows, one for each key. They lie in t_staging, marked by the cn in a field after the last. A row
-- that it cannot take, as when a stray row has its key, lies in a space of the operation's own, and so do a snapshot's.
local call, packed, tuples = (...).call, (...).packed, (...).tuples
local fiber, msgpack = require('fiber'), require('msgpack')
local batch = {DELETE = msgpack.encode(1)}

local function holds_batches(space, entity)
    local names = tuples.names(space)
    local positions, parts = tuples.positions(names), space.index[0] and space.index[0].parts or {}
    for _, name in ipairs({'sys_op', 'bucket_id', unpack(entity.columns)}) do
        if not positions[name] then return false end
    end
    for i, part in ipairs(parts) do
        if names[part.fieldno] ~= entity.key[i] or part.collation then return false end
    end
    return #parts == #entity.key
end

local function place(space, cn, shared)
    local names = tuples.names(space)
    if shared then table.insert(names, '_cn') end
    local mark = #names
    local self = {space = space, names = names, sys_op = tuples.positions(names).sys_op}
    -- Those of the space's tuples that are the operation's.
    function self.own(list)
        return shared and packed.having(list, mark, cn) or list
    end
    return self
end

-- Those places of the request's operation that exist, t_staging first.
function batch.places(request)
    local places, shared = {}, box.space[request.staging]
    if shared and holds_batches(shared, request.entity) then places[1] = place(shared, request.cn, true) end
    -- A snapshot's load space has the name that its staged rows get later. Format 1 staged them as any others.
    local own = box.space[request.staged] or (request.snapshot and box.space[request.load])
    if own and tuples.names(own)[1] ~= '_row' then table.insert(places, place(own, request.cn, false)) end
    return places
end

-- The staged row of a key, and its place.
function batch.get(places, key)
    for _, at in ipairs(places) do
        local row = at.own({at.space:get(key)})[1]
        if row then return row, at end
    end
end

-- Calls worker once for each place, and what that returns with the rows there, a transaction at a time. Returns the count.
function batch.walk(places, worker)
    local count = 0
    for _, at in ipairs(places) do
        local work = worker(at)
        call.walk(at.space, function(list)
            local rows = at.own(list)
            count = count + #rows
            work(rows)
        end, packed.select)
    end
    return count
end

function batch.count(places)
    return batch.walk(places, function() return function() end end)
end

function batch.require_whole(request, count)
    if count ~= request.count then
        call.fail('REJECTED', ('the staged rows are gone from space %s, in whole or in part: it has %d of %d;'
            .. ' restore it, or rebuild this datasource'):format(request.snapshot and request.load or request.staging, count, request.count))
    end
end

function batch.has_strays(request)
    local space, after = box.space[request.space], nil
    if space == nil or space.index[0] == nil then return false end
    local mark = #call.format(space) + 1
    repeat
        local rows
        rows, after = call.batch(space, after)
        for _, row in ipairs(rows) do
            if row[mark] == nil then return true end
        end
        fiber.yield()
    until after == nil
    return false
end

return batch
