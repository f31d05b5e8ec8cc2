-- A schema's _datamart spaces.
local call, catalog, spaces = (...).call, (...).catalog, (...).spaces
local bookkeeping = {}

function bookkeeping.open(request)
    call.atomic(function()
        for _, definition in ipairs(request.create) do spaces.define(definition) end
    end)
    return catalog.read(request.read)
end

local function store(space, row)
    local tuple = {}
    for i, field in ipairs(call.format(space)) do tuple[i] = row[field.name] end
    space:replace(tuple)
end

function bookkeeping.record(row)
    call.transaction(function() store(call.space(call.guard.entities), row) end)
end

local function is_commit(row)
    return row.phase == 'COMMITTED'
end

function bookkeeping.log_operations(request)
    call.transaction(function()
        local operations, name = call.space(request.operations), call.guard.table
        for _, row in ipairs(request.rows) do store(operations, row) end
        -- From the newest down, since the oldest entries may all be of the other sort.
        for _, row in ipairs(operations:select({name, request.keep_from}, {iterator = 'LT', limit = 1000})) do
            if row.table_name ~= name then break end
            if is_commit(row) == is_commit(request.rows[1]) then operations:delete({name, row.cn}) end
        end
    end)
end

function bookkeeping.logged_commits(request)
    local found = {}
    for _, row in call.space(request.operations):pairs({request.table, request.up_to}, {iterator = 'LE'}) do
        if row.table_name ~= request.table or #found == request.limit then break end
        if is_commit(row) and row.state:find(request.text, 1, true) then table.insert(found, row:tomap({names_only = true})) end
    end
    return found
end

function bookkeeping.release(request)
    local operations, more = call.space(request.operations), true
    while more do
        call.transaction(function()
            local rows = operations:select(call.guard.table, {limit = 1000})
            for _, row in ipairs(rows) do operations:delete(call.key(operations, row)) end
            more = #rows > 0
            if not more then call.space(call.guard.entities):delete(call.guard.table) end
        end)
    end
end

return bookkeeping
