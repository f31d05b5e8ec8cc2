-- Adds rows to a proxy space. They are committed batch by batch, so a whole file is checked before its first row.
local call, catalog, packed = (...).call, (...).catalog, (...).packed
local tuples, versions = (...).tuples, (...).versions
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

-- Makes a space for the keys of one file. Its name has the session's id, by which an abandoned one is known.
function proxy.begin_check(request)
    local own, parts = versions.of(request.entity), {}
    for i, part in ipairs(own.actual.index[0].parts) do
        parts[i] = {field = i, type = part.type, collation = part.collation}
    end
    local name = request.checks .. box.session.id() .. '_' .. request.id
    call.transaction(function()
        for _, other in ipairs(catalog.names_from(request.checks)) do
            if not box.session.exists(tonumber(other:match('^%d+', #request.checks + 1))) then box.space[other]:drop() end
        end
        box.schema.space.create(name, {temporary = true}):create_index('id', {parts = parts})
    end)
    return name
end

function proxy.check_rows(request)
    local own, seen = versions.of(request.entity), call.space(request.seen)
    local numbered = tuples.positions(request.fields)[numbering(own.actual)]
    local key_of = tuples.picker(request.fields, request.entity.key)
    call.transaction(function()
        for _, tuple in ipairs((own.receive(request))) do
            if not numbered or tuple[numbered] ~= nil then
                local key = key_of(tuple)
                refuse_present(own, request, tuple, key)
                if seen:get(key) ~= nil then tuples.refuse(request.fields, tuple, 'an earlier row has that key') end
                seen:insert(key)
            end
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
