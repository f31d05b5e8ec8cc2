-- Fills, settles and discards an operation's staged rows; see batch.lua.
local batch, call, catalog, spaces = (...).batch, (...).call, (...).catalog, (...).spaces
local packed, tuples, values, versions = (...).packed, (...).tuples, (...).values, (...).versions
local scope = (...).scope
local msgpack = require('msgpack')
local staging = {}
local FEW = 1000
-- The sys_op of a key that a Replace must not delete. No such row outlasts the settling.
local SPARED = msgpack.encode(2)

local function drop(names)
    for _, name in ipairs(names) do
        if box.space[name] then box.space[name]:drop() end
    end
end

-- Empties t_staging at once if all its rows are the operation's, and nobody wrote while they were counted.
local function truncated(at)
    local written = false
    local function note() written = true end
    call.held.triggers[note] = true
    at.space:on_replace(note)
    local ok, count = pcall(batch.count, {at})
    at.space:on_replace(nil, note)
    call.held.triggers[note] = nil
    if not ok then error(count, 0) end
    call.fence()
    return count == 0 or (not written and count == at.space:len() and pcall(at.space.truncate, at.space))
end

local function clear(request)
    for _, at in ipairs(batch.places(request)) do
        if at.space.name == request.staging then
            local as_key = packed.mover(at.names, request.entity.key)
            if at.space:len() < FEW or not truncated(at) then
                batch.walk({at}, function()
                    return function(rows)
                        for _, key in ipairs(as_key(rows)) do packed.delete(at.space, key) end
                    end
                end)
            end
        else
            call.transaction(function() at.space:drop() end)
        end
    end
end

-- Ends any earlier attempt.
function staging.begin_staging(request)
    versions.of(request.entity)
    clear(request)
    call.transaction(function() spaces.define(request.definition) end)
end

-- Stages tuples with these fields, and others as set. Identical rows collapse, and another row with the same key fails.
local function stage(places, request, fields, list, set)
    local first, own, set_names, raws = places[1], places[#places], {}, {}
    if own == nil or own.space.name == request.staging then call.outdated('the space for the staged rows') end
    set._cn = msgpack.encode(request.cn)
    for name in pairs(set) do table.insert(set_names, name) end
    local function laid_out(at)
        raws[at] = raws[at] or packed.mover(fields, at.names, set_names)(list, set)
        return raws[at]
    end
    local key_of, overflows = tuples.picker(fields, request.entity.key), own.space:len() > 0
    for i, raw in ipairs(laid_out(first)) do
        if (overflows and own.space:get(key_of(list[i]))) or not packed.try_insert(first.space, raw) then
            local twin, at = batch.get(places, key_of(list[i]))
            if twin == nil then
                packed.insert(own.space, laid_out(own)[i])
                overflows = true
            elseif msgpack.encode(twin) ~= laid_out(at)[i] then
                tuples.refuse(fields, list[i], 'TWO_ROWS')
            end
        end
    end
end

-- Returns the field that each row is to have for a column that it may lack, as its flag says. Deletes have no old row here.
local function resolve(request, own, column, list, olds)
    local loaded = tuples.positions(request.fields)
    local at, old_at = loaded[column.name], tuples.positions(own.names)[column.name]
    local fields, old_fields = packed.fields(list, at), packed.fields(olds, old_at)
    for i, tuple in ipairs(list) do
        if olds[i] and tuple[loaded[column.flag]] then
            if request.keep then
                fields[i] = old_fields[i]
            elseif not values.same(tuple[at], olds[i][old_at]) then
                tuples.refuse(request.fields, tuple, 'WOULD_RESET', column.name)
            end
        elseif column.required and fields[i] == packed.NIL and tuple[loaded.sys_op] ~= 1 then
            tuples.refuse(request.fields, tuple, 'REQUIRED', column.name)
        end
    end
    return fields
end

-- Takes canonical rows.
function staging.put_staged(request)
    local own, sys_op = versions.of(request.entity), tuples.positions(request.fields).sys_op
    local missing = request.missing or {}
    call.transaction(function()
        local list, set = own.receive(request)
        local olds = own.current(request.fields, list)
        for i = 1, #olds do own.check_closable(olds[i]) end
        if request.patch or #missing > 0 then
            for i, tuple in ipairs(list) do
                olds[i] = tuple[sys_op] ~= 1 and olds[i] or false
                if request.patch and tuple[sys_op] ~= 1 and not olds[i] then
                    tuples.refuse(request.fields, tuple, 'NO_SUCH_KEY')
                end
            end
        end
        for _, column in ipairs(missing) do set[column.name] = resolve(request, own, column, list, olds) end
        stage(batch.places(request), request, request.fields, list, set)
    end)
end

-- Takes deletes, whose keys are to be spared unless they have a staged row.
function staging.put_spared(request)
    local own, key_of = versions.of(request.entity), tuples.picker(request.fields, request.entity.key)
    call.transaction(function()
        local places, list, set = batch.places(request), own.receive(request)
        for i, tuple in ipairs(list) do
            if batch.get(places, key_of(tuple)) == nil then
                stage(places, request, request.fields, {tuple}, {bucket_id = {set.bucket_id[i]}, sys_op = SPARED})
            end
        end
    end)
end

local function refuse_outside(within, places)
    batch.walk(places, function(at)
        local admits = within.test(at.names)
        return function(rows)
            for i, sys_op in ipairs(packed.fields(rows, at.sys_op)) do
                if sys_op == batch.DELETE or (sys_op ~= SPARED and not admits(rows[i])) then
                    tuples.refuse(at.names, rows[i], 'OUTSIDE_SCOPE')
                end
            end
        end
    end)
end

local function delete_absent(own, places, request)
    local within = scope.of(request)
    if request.comparisons then refuse_outside(within, places) end
    local admits = within.test(own.names)
    local key = request.entity.key
    local key_of, sys_to = tuples.picker(own.names, key), tuples.positions(own.names).sys_to
    within.walk(own.actual, function(rows)
        local absent = {}
        for _, tuple in ipairs(rows) do
            if tuple[sys_to] == nil and admits(tuple) and batch.get(places, key_of(tuple)) == nil then
                own.check_closable(tuple)
                table.insert(absent, tuple)
            end
        end
        -- With its bucket, so that the delete follows its row to another replica set.
        local fields = {'bucket_id', unpack(key)}
        for i, raw in ipairs(packed.mover(own.names, fields)(absent)) do absent[i] = packed.tuple(raw) end
        stage(places, request, fields, absent, {sys_op = batch.DELETE})
    end)
end

-- By value, since others may have written the same number in another form.
local function comparison(names, other_names, columns)
    local one, other = tuples.picker(names, columns), tuples.picker(other_names, columns)
    return function(row, tuple)
        local a, b = one(row), other(tuple)
        for i = 1, #columns do
            if not values.same(a[i], b[i]) then return false end
        end
        return true
    end
end

-- Takes current rows, respelled. A staged row that equals one takes its stored spelling, and so shows no change.
function staging.keep_stored_spelling(request)
    local own, places, same, move = versions.of(request.entity), batch.places(request), {}, {}
    for _, at in ipairs(places) do
        same[at] = comparison(at.names, request.fields, request.entity.columns)
        move[at] = packed.mover(own.names, at.names, {'_cn', 'sys_op'})
    end
    local key_of = tuples.picker(request.fields, request.entity.key)
    call.transaction(function()
        local list = tuples.received(request)
        local olds, set = own.current(request.fields, list), {_cn = msgpack.encode(request.cn), sys_op = msgpack.encode(0)}
        for i, tuple in ipairs(list) do
            local row, at = batch.get(places, key_of(tuple))
            if row and olds[i] and row[at.sys_op] == 0 and same[at](row, tuple) then
                packed.replace(at.space, move[at]({olds[i]}, set)[1])
            end
        end
    end)
end

-- Turns the loaded rows into those of a plain merge, and counts them.
function staging.settle(request)
    local own, places = versions.of(request.entity), batch.places(request)
    if request.mode == 'REPLACE' then delete_absent(own, places, request) end
    local counts = {upserted = 0, deleted = 0}
    batch.walk(places, function(at)
        local key_of, same = tuples.picker(at.names, request.entity.key), comparison(at.names, own.names, request.entity.columns)
        return function(rows)
            local olds = own.current(at.names, rows)
            for i, sys_op in ipairs(packed.fields(rows, at.sys_op)) do
                local old, deletes = olds[i], sys_op == batch.DELETE
                if deletes and (old or request.mode == 'ERASE') then
                    counts.deleted = counts.deleted + 1
                elseif not deletes and sys_op ~= SPARED and (not old or not same(rows[i], old)) then
                    counts.upserted = counts.upserted + 1
                else
                    at.space:delete(key_of(rows[i]))
                end
            end
        end
    end)
    return counts
end

function staging.staged_in(request)
    local names = {}
    for i, at in ipairs(batch.places(request)) do names[i] = at.space.name end
    return {spaces = names}
end

-- From 2.11.1 a new space gets the id after the highest in use. A late writer knows its load space by id, and would reach
-- the next one. So a space without an index, which takes no tuple, holds the highest id that a load space had.
local function hold_id(name, id)
    if box.space[name] and box.space[name].id > id then return end
    drop({name})
    box.schema.space.create(name, {id = id})
end

local function drop_all(request)
    clear(request)
    call.transaction(function()
        local load = box.space[request.sealed] or box.space[request.load]
        local id = load and load.id
        drop({request.load, request.sealed})
        drop(catalog.names_from(request.drafts))
        if id then hold_id(request.last_id, id) end
    end)
end

-- Holding the id takes a little memory, which a full server has only once the tuples are gone. They go with their index.
function staging.discard(request)
    if pcall(drop_all, request) then return end
    call.transaction(function()
        local load = box.space[request.sealed] or box.space[request.load]
        if load and load.index[0] then load.index[0]:drop() end
    end)
    drop_all(request)
end

return staging
