-- Adds rows to a proxy space. They are committed batch by batch, so a whole file is checked before its first row.
local call, catalog, packed = (...).call, (...).catalog, (...).packed
local tuples, versions = (...).tuples, (...).versions
local msgpack = require('msgpack')
local proxy = {}

-- The name of the field that a sequence fills, and that sequence.
local function numbering(space)
    local index = space.index[0]
    if index.sequence_id == nil then return end
    local sequence = box.sequence[box.space._sequence:get(index.sequence_id)[3]]
    return tuples.names(space)[index.sequence_fieldno or index.parts[1].fieldno], sequence
end

function proxy.filled_fields(request)
    local space = call.space(request.space)
    local filled = {(numbering(space))}
    for _, field in ipairs(call.format(space)) do
        if field.default ~= nil or field.default_func ~= nil then table.insert(filled, field.name) end
    end
    return {fields = filled}
end

local function refuse_present(own, request, tuple, key)
    if own.actual:get(key) ~= nil then tuples.refuse(request.fields, tuple, 'the table already has that key') end
end

-- The primary index, and the unique ones that take the declared fields as they are.
local function unique_indexes(own, entity)
    local found, declared = {}, tuples.positions(entity.columns)
    for id, index in pairs(own.actual.index) do
        local fields, plain = {}, type(id) == 'number' and index.unique and not index.func
        for i, part in ipairs(index.parts) do
            fields[i] = own.names[part.fieldno]
            plain = plain and declared[fields[i]] and not part.path
        end
        if plain then table.insert(found, {index = index, fields = fields}) end
    end
    table.sort(found, function(a, b) return a.index.id < b.index.id end)
    return found
end

-- Makes a space for the unique values of one file. Its name has the session's id, by which an abandoned one is known.
function proxy.begin_check(request)
    local own = versions.of(request.entity)
    if call.guard.several and numbering(own.actual) then
        call.fail('BAD_BATCH', ('space %s has a sequence, which each replica set would count by itself'):format(own.actual.name))
    end
    local name = request.checks .. box.session.id() .. '_' .. request.id
    call.transaction(function()
        for _, other in ipairs(catalog.names_from(request.checks)) do
            if not box.session.exists(tonumber(other:match('^%d+', #request.checks + 1))) then box.space[other]:drop() end
        end
        local seen, offset = box.schema.space.create(name, {temporary = true}), 1
        seen:create_index('row', {parts = {{field = 1, type = 'unsigned'}}})
        for _, unique in ipairs(unique_indexes(own, request.entity)) do
            local parts = {}
            for i, part in ipairs(unique.index.parts) do
                parts[i] = {field = offset + i, type = part.type, collation = part.collation, is_nullable = true}
            end
            seen:create_index('like_' .. unique.index.id, {parts = parts})
            offset = offset + #parts
        end
    end)
    return name
end

function proxy.check_rows(request)
    local own, seen = versions.of(request.entity), call.space(request.seen)
    local uniques, fields = unique_indexes(own, request.entity), {'#'}
    for _, unique in ipairs(uniques) do
        for _, name in ipairs(unique.fields) do table.insert(fields, name) end
    end
    local move = packed.mover(request.fields, fields, {'#'})
    call.transaction(function()
        local list, numbers = own.receive(request), {}
        for i = 1, #list do numbers[i] = msgpack.encode(seen:len() + i) end
        for _, unique in ipairs(uniques) do unique.values = tuples.projector(request.fields, unique.fields)(list) end
        for i, raw in ipairs(move(list, {['#'] = numbers})) do
            for _, unique in ipairs(uniques) do
                -- A key is NULL while it waits for a sequence.
                local values, index = unique.values[i], unique.index
                local what = index.id == 0 and 'that key' or 'those values in the unique index ' .. index.name
                if values and index:count(values) > 0 then
                    tuples.refuse(request.fields, list[i], 'the table already has ' .. what)
                elseif values and seen.index['like_' .. index.id]:count(values) > 0 then
                    tuples.refuse(request.fields, list[i], 'an earlier row has ' .. what)
                end
            end
            packed.insert(seen, raw)
        end
    end)
end

function proxy.put_rows(request)
    local own = versions.of(request.entity)
    local move, field, sequence = packed.mover(request.fields, own.names, {'bucket_id'}), numbering(own.actual)
    local numbered, key_of = tuples.positions(request.fields)[field], tuples.picker(request.fields, request.entity.key)
    -- The bucket may depend on the number, so it is drawn here rather than by the insert.
    local function complete(tuple)
        return numbered and tuple[numbered] == nil and tuple:update({{'=', numbered, sequence:next()}})
    end
    call.transaction(function()
        local list, set = own.receive(request, complete)
        for i, raw in ipairs(move(list, set)) do
            refuse_present(own, request, list[i], key_of(list[i]))
            packed.insert(own.actual, raw)
        end
    end)
end

return proxy
