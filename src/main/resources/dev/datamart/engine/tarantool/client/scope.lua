-- The rows that meet a request's conditions: its fields, a comparison for each, and one tuple of the values.
local call, tuples = (...).call, (...).tuples
local fiber = require('fiber')
local scope = {}
local BATCH = 1000

local TESTS = {
    ['='] = function(a, b) return a == b end,
    ['<'] = function(a, b) return a < b end,
    ['<='] = function(a, b) return a <= b end,
    ['>'] = function(a, b) return a > b end,
    ['>='] = function(a, b) return a >= b end,
}

local function is_whole(index)
    for _, part in ipairs(index.parts) do
        if part.exclude_null or part.path then return false end
    end
    return true
end

-- A request without conditions has all rows.
function scope.of(request)
    local comparisons = request.comparisons or {}
    local bounds = #comparisons > 0 and tuples.received(request)[1]
    local self = {}

    -- A function that says whether a tuple with the named fields is in the scope.
    function self.test(names)
        local positions = tuples.positions(names)
        return function(tuple)
            for i, comparison in ipairs(comparisons) do
                local value = tuple[positions[request.fields[i]]]
                if value == nil or not TESTS[comparison](value, bounds[i]) then return false end
            end
            return true
        end
    end

    -- A tree index that starts with a field of the scope, and that field's position. One for an equality is the best.
    local function index_of(space, positions)
        local found, at
        for i, comparison in ipairs(comparisons) do
            for id, index in pairs(space.index) do
                local part = type(id) == 'number' and index.type == 'TREE' and not index.func and index.parts[1]
                if part and part.fieldno == positions[request.fields[i]] and not part.collation
                    and part.sort_order ~= 'desc' and is_whole(index) and (found == nil or comparison == '=') then
                    found, at = index, part.fieldno
                end
            end
        end
        return found, at
    end

    -- As call.walk, but it may leave out tuples that are outside the scope. The space must not change meanwhile.
    function self.walk(space, work, select)
        local positions = tuples.positions(tuples.names(space))
        local index, at = index_of(space, positions)
        if index == nil then return call.walk(space, work, select) end
        local least, most
        for i, comparison in ipairs(comparisons) do
            if positions[request.fields[i]] == at then
                -- An unsigned index refuses a negative key, and a walk may start early.
                if comparison:sub(1, 1) ~= '<' and not (index.parts[1].type == 'unsigned' and bounds[i] < 0) then least = bounds[i] end
                if comparison:sub(1, 1) ~= '>' then most = {bounds[i]} end
            end
        end
        local rows = {}
        local function hand_over()
            call.transaction(function() work(rows) end)
            rows = {}
            fiber.yield()
        end
        for _, tuple in index:pairs({least}, {iterator = 'GE'}) do
            if most and tuple[at] ~= nil and tuple[at] ~= most[1] and (type(most[1]) == 'boolean' or tuple[at] > most[1]) then break end
            rows[#rows + 1] = tuple
            if #rows == BATCH then hand_over() end
        end
        hand_over()
    end

    return self
end

return scope
