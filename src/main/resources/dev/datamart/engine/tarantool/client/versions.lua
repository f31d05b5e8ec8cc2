-- Writes an entity's own spaces.
local batch, call, packed, tuples = (...).batch, (...).call, (...).packed, (...).tuples
local scope = (...).scope
local fiber, msgpack = require('fiber'), require('msgpack')
local versions = {}

-- Rows that this space could never take are refused while the operation can still fail.
local function check_format(space, entity)
    local known = tuples.positions(entity.columns)
    for _, name in ipairs(entity.columns) do
        if not call.position(call.format(space), name) then
            call.fail('BAD_BATCH', ('space %s has no field %s; let the table be repaired first'):format(space.name, name))
        end
    end
    for _, field in ipairs(call.format(space)) do
        local system = field.name == 'bucket_id' or field.name == 'sys_from' or field.name == 'sys_op'
        if not (known[field.name] or system or field.is_nullable) then
            call.fail('BAD_BATCH', ('space %s requires field %s, which the table does not declare; declare it, or make'
                .. ' it nullable'):format(space.name, field.name))
        end
    end
end

-- The entity's spaces, and what is asked of them for each row.
function versions.of(entity)
    local actual = call.space(entity.actual)
    local history = entity.history and call.space(entity.history)
    local self = {actual = actual, history = history, names = tuples.names(actual), capacity = math.huge}
    for _, space in ipairs({actual, history}) do
        check_format(space, entity)
        -- Each field that a tuple lacks becomes a NULL of one byte.
        self.capacity = math.min(self.capacity, tuples.capacity(space) - #call.format(space))
    end

    -- For each tuple with the named fields, the current version of its key, or false. A call merges each key once, so a
    -- space that began empty has none.
    local began_empty = actual.engine == 'memtx' and actual:len() == 0
    function self.current(names, list)
        if began_empty then return {} end
        local found = packed.last(actual, packed.mover(names, entity.key)(list))
        local sys_to = tuples.positions(self.names).sys_to
        for i, closed in ipairs(sys_to and packed.fields(found, sys_to) or {}) do
            if closed ~= packed.NIL then found[i] = false end
        end
        return found
    end

    function self.check_closable(tuple)
        if tuple and (history or entity.keep_deleted) then
            tuples.check_size(self.names, tuple, call.size(tuple), self.capacity, 'the current version')
        end
    end

    -- Every replica set is sent every row, and keeps those of its own buckets. So each can also tell if it has the key in
    -- another bucket, where a new version would double it.
    local function own_share(names, list, buckets)
        local keys = packed.mover(names, entity.key)(list)
        for _, space in ipairs({actual, history}) do
            local found = packed.last(space, keys)
            for i, bucket in ipairs(packed.fields(found, call.position(call.format(space), 'bucket_id'))) do
                if found[i] and bucket ~= buckets[i] and msgpack.decode(bucket) ~= msgpack.decode(buckets[i]) then
                    tuples.refuse(names, list[i], ('space %s has this key in bucket %s, and bucket_id_mpcrc32 gives %s. Something'
                        .. ' else placed it by another function; declare a new table with copyFrom, which places every row anew')
                        :format(space.name, tostring(msgpack.decode(bucket)), (msgpack.decode(buckets[i]))))
                end
            end
        end
        local owned, kept, their_buckets = call.buckets(call.guard.hold), {}, {}
        for i, bucket in ipairs(buckets) do
            if owned[bucket] then kept[#kept + 1], their_buckets[#kept + 1] = list[i], bucket end
        end
        return kept, their_buckets
    end

    -- The tuples of a request that belong here, and their buckets as fields to set. A given function completes each first.
    function self.receive(request, complete)
        local list, positions, sharding = tuples.received(request), tuples.positions(request.fields), {}
        for i, tuple in ipairs(list) do
            list[i] = complete and complete(tuple) or tuple
            -- The margin is for the bucket, and lets the version be closed after further columns and indexes.
            tuples.check_size(request.fields, list[i], call.size(list[i]), self.capacity - 256, 'the row')
        end
        for i, name in ipairs(entity.sharding) do sharding[i] = positions[name] end
        local buckets = packed.buckets(list, sharding, entity.buckets)
        if call.guard.several then list, buckets = own_share(request.fields, list, buckets) end
        return list, {bucket_id = buckets}
    end

    return self
end

-- A function that merges staged rows of a place. Its current version shows whether a key has changed, so this can be repeated.
function versions.merger(request, at)
    local own = versions.of(request.entity)
    local actual, closed_in, sys_from = own.actual, own.history or own.actual, tuples.positions(own.names).sys_from
    local as_current = packed.mover(at.names, own.names, {'sys_from'})
    local as_closed = packed.mover(own.names, tuples.names(closed_in), {'sys_to', 'sys_op'})
    local as_key, cn = packed.mover(own.names, call.key(actual, own.names)), msgpack.encode(request.cn)
    return function(rows)
        local olds, sys_ops = own.current(at.names, rows), packed.fields(rows, at.sys_op)
        local news, keys, since = as_current(rows, {sys_from = cn}), as_key(olds), packed.fields(olds, sys_from)
        local closed = as_closed(olds, {sys_to = msgpack.encode(request.cn - 1), sys_op = sys_ops})
        for i = 1, #rows do
            if since[i] ~= cn then
                local deletes = sys_ops[i] == batch.DELETE
                if olds[i] then
                    packed.delete(actual, keys[i])
                    if own.history or (request.entity.keep_deleted and deletes) then packed.replace(closed_in, closed[i]) end
                end
                if not deletes then packed.replace(actual, news[i]) end
            end
        end
    end
end

function versions.count_current(request)
    local own, count = versions.of(request.entity), 0
    local sys_to = tuples.positions(own.names).sys_to
    local within = scope.of(request)
    local admits = within.test(own.names)
    within.walk(own.actual, function(rows)
        for i, closed in ipairs(packed.fields(rows, sys_to)) do
            if closed == packed.NIL and admits(rows[i]) then count = count + 1 end
        end
    end, packed.select)
    return count
end

function versions.count_staged(request)
    return batch.count(batch.places(request))
end

-- A transaction holds up every other request, and keeps the tuples that it replaces until it ends.
local ATOMIC_ROWS, ATOMIC_BYTES, ATOMIC_SECONDS = 100000, 256 * 1024 * 1024, 60

local function fits_one_transaction(tables)
    local rows, bytes = 0, 0
    for _, part in ipairs(tables) do
        local own, spaces = versions.of(part.entity), {}
        for i, at in ipairs(batch.places(part)) do
            spaces[i], bytes = at.space, bytes + at.space:bsize()
        end
        for _, space in ipairs({own.actual, own.history or own.actual, unpack(spaces)}) do
            if space.engine ~= 'memtx' then return false end
        end
        rows = rows + part.count
    end
    return rows <= ATOMIC_ROWS and bytes <= ATOMIC_BYTES
end

local function is_out_of_memory(thrown)
    return type(thrown) == 'cdata' and (thrown.type == 'OutOfMemory' or thrown.code == box.error.MEMORY_ISSUE)
end

-- Applies the batches of one commit, each under its own guard. Others can reach t_staging, so the rows are counted before
-- the first is merged, and again as they are.
function versions.apply(request)
    local function each(work)
        for _, part in ipairs(request.tables) do
            call.guard = part.guard
            batch.require_whole(part, work(part, batch.places(part)))
        end
    end
    local function merge(part, places)
        return batch.walk(places, function(at) return versions.merger(part, at) end)
    end
    for i = 2, #request.tables do call.lock(request.tables[i].guard) end
    each(function(_, places) return batch.count(places) end)
    if fits_one_transaction(request.tables) then
        -- From 2.11 the server ends a fiber that has not yielded for a second.
        if fiber.set_slice then fiber.set_slice(ATOMIC_SECONDS) end
        local ok, thrown = pcall(call.atomic, each, merge)
        if ok then return end
        if not is_out_of_memory(thrown) then error(thrown, 0) end
    end
    each(merge)
end

function versions.erase(request)
    local own = versions.of(request.entity)
    batch.require_whole(request, batch.walk(batch.places(request), function(at)
        local key_of = tuples.picker(at.names, request.entity.key)
        return function(rows)
            for _, space in ipairs({own.actual, own.history}) do
                for _, row in ipairs(rows) do
                    for _, version in ipairs(space:select(key_of(row))) do space:delete(call.key(space, version)) end
                end
            end
        end
    end))
end

function versions.clear(request)
    local own = versions.of(request.entity)
    for _, space in ipairs({own.actual, own.history}) do
        call.fence()
        space:truncate()
    end
end

function versions.put_versions(request)
    local own = versions.of(request.entity)
    local closed_in, sys_to = own.history or own.actual, tuples.positions(request.fields).sys_to
    call.transaction(function()
        local list, set = own.receive(request)
        local current = packed.mover(request.fields, own.names, {'bucket_id'})(list, set)
        local closed = packed.mover(request.fields, tuples.names(closed_in), {'bucket_id'})(list, set)
        -- A version moves from one space to the other when it is closed, and never moves back.
        local as_key = request.merges and own.history and packed.mover(request.fields, call.key(own.actual, own.names))
        local keys = as_key and as_key(list)
        local were_closed = keys and packed.last(own.history, keys) or {}
        for i, ended in ipairs(packed.fields(list, sys_to)) do
            if ended ~= packed.NIL then
                if keys then packed.delete(own.actual, keys[i]) end
                packed.replace(closed_in, closed[i])
            elseif not were_closed[i] then
                packed.replace(own.actual, current[i])
            end
        end
    end)
end

return versions
