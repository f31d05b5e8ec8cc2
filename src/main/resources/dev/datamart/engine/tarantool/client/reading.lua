-- Reads rows, a bounded batch at a time.
local call, packed, tuples, values = (...).call, (...).packed, (...).tuples, (...).values
local decimal, digest, fiber, msgpack = require('decimal'), require('digest'), require('fiber'), require('msgpack')
local reading = {}

function reading.measure(request)
    local space = call.space(request.space)
    local largest = box.cfg[space.engine .. '_max_tuple_size']
    if space.engine == 'memtx' then largest = math.min(largest, tonumber(space:bsize())) end
    return {rows = tonumber(space:len()), largest = largest}
end

-- With current_in, it gives the last tuple that this other space has for each one's key, if there is any.
function reading.page(request)
    local space = call.space(request.space)
    local batch, after = call.batch(space, request.after and (msgpack.decode(string.fromhex(request.after))))
    local names, own, wanted = tuples.names(space), {}, {}
    for _, tuple in ipairs(batch) do
        if request.marked == nil or tuple[#names + 1] == request.marked then table.insert(own, tuple) end
    end
    if request.current_in then
        local other = call.space(request.current_in)
        own, names = packed.last(other, packed.mover(names, request.key)(own)), tuples.names(other)
    end
    for _, tuple in ipairs(own) do
        if tuple and call.size(tuple) > request.limit then tuples.refuse(names, tuple, 'TOO_LARGE') end
        wanted[#wanted + 1] = tuple or nil
    end
    tuples.send(wanted)
    return {fields = names, after = after and string.hex(msgpack.encode(after))}
end

-- As Checksum spells them.
local SPELLINGS = {
    BOOLEAN = function(value) return value and '1' or '0' end,
    VARCHAR = tostring,
    UUID = string.lower,
    BYTES = function(value) return string.hex(tostring(value)) end,
    DECIMAL = function(value, scale)
        local sign, digits = tostring(decimal.rescale(value, scale) or value):match('^(-?)([%d.]+)')
        digits = digits:gsub('%.', ''):gsub('^0+', '')
        return digits == '' and '0' or sign .. digits
    end,
}

local COUNTED = {VARCHAR = true, UUID = true, BYTES = true}

local function hash(tuple, columns)
    local parts = {}
    for i, column in ipairs(columns) do
        local value = tuple[column.at]
        local text = value ~= nil and (SPELLINGS[column.kind] or values.digits)(value, column.scale)
        parts[i] = text and (COUNTED[column.kind] and #text .. ':' .. text or text) or ''
    end
    return tonumber64('0x' .. digest.md5_hex(table.concat(parts, ';') .. ';'):sub(1, 16))
end

-- Of the current versions, or with closed_from of those closed then or later.
function reading.checksum(request)
    local space, rows, sum, after = call.space(request.space), 0, 0ULL, nil
    local from = tonumber(request.closed_from)
    for _, column in ipairs(request.columns) do
        column.at = select(2, call.field(space, call.format(space), column.name))
    end
    repeat
        local batch
        batch, after = call.batch(space, after)
        for _, tuple in ipairs(batch) do
            local closed = tuple.sys_to ~= nil
            if closed == (from ~= nil) and (not closed or tonumber(tuple.sys_to) >= from) then
                rows, sum = rows + 1, sum + hash(tuple, request.columns)
            end
        end
        fiber.yield()
    until after == nil
    return {rows = rows, sum = values.digits(sum)}
end

return reading
