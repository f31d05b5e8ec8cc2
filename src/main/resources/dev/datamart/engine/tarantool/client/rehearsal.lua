-- Finds the staged rows that others' rules on an entity's spaces would refuse. One transaction over all rows would
-- stall the server, so each batch is merged and rolled back by itself.
local batch, call, packed, tuples, versions = (...).batch, (...).call, (...).packed, (...).tuples, (...).versions
local rehearsal = {}

local function unique_indexes(space)
    local found = {}
    for id, index in pairs(space.index) do
        if type(id) == 'number' and id > 0 and index.unique then table.insert(found, index) end
    end
    return found
end

local function has_rule(space, nullable)
    if #unique_indexes(space) > 0 or next(space.ck_constraint or {}) or space.constraint or space.foreign_key then
        return true
    end
    for _, field in ipairs(call.format(space)) do
        if field.constraint or field.foreign_key or (nullable[field.name] and not field.is_nullable) then return true end
    end
    return false
end

-- Rows of different transactions never meet in the merge, so their values go into a space with the same index.
local function check_within_batch(request, places, space, index)
    local names, declared, fields, parts = tuples.names(space), tuples.positions(request.entity.columns), {}, {}
    for i, part in ipairs(index.parts) do
        fields[i], parts[i] = names[part.fieldno], {field = i, type = part.type, collation = part.collation}
        if not declared[fields[i]] or index.func or part.path then return end
    end
    local name = request.drafts .. 'like_' .. index.id
    local seen = call.transaction(function()
        if box.space[name] then box.space[name]:drop() end
        box.schema.space.create(name, {temporary = true}):create_index('id', {parts = parts})
        return box.space[name]
    end)
    local function remember(values)
        for i = 1, #fields do
            if values[i] == nil then return end
        end
        if seen:get(values) ~= nil then
            call.fail('BAD_BATCH', ('two of its rows have the same values for the unique index %s of space %s')
                :format(index.name, space.name))
        end
        seen:insert(values)
    end
    batch.walk(places, function(at)
        local move = packed.mover(at.names, fields)
        return function(rows)
            for i, raw in ipairs(move(rows)) do
                if rows[i][at.sys_op] == 0 then remember(packed.tuple(raw)) end
            end
        end
    end)
end

function rehearsal.rehearse(request)
    local own, places, nullable = versions.of(request.entity), batch.places(request), tuples.positions(request.nullable)
    if not (has_rule(own.actual, nullable) or (own.history and has_rule(own.history, nullable))) then return end
    batch.walk(places, function(at)
        local merge = versions.merger(request, at)
        return function(rows)
            local start = box.savepoint()
            for _, row in ipairs(rows) do
                local ok, failure = pcall(merge, {row})
                if not ok and type(failure) == 'cdata' and failure.type == 'ClientError'
                    and failure.code ~= box.error.TRANSACTION_CONFLICT then
                    -- Later versions go on to print both tuples.
                    tuples.refuse(at.names, row, (failure.message:gsub(' with old tuple.*', '')))
                elseif not ok then
                    error(failure, 0)
                end
            end
            box.rollback_to_savepoint(start)
        end
    end)
    for _, index in ipairs(unique_indexes(own.actual)) do check_within_batch(request, places, own.actual, index) end
end

return rehearsal
