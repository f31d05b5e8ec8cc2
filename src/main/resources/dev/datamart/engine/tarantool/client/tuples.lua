-- Whole tuples. Fields are moved as MessagePack, since a Lua value would turn bytes into text.
local call, packed = (...).call, (...).packed
local msgpack = require('msgpack')
local tuples = {positions = call.positions}
local SHOWN = 400

function tuples.names(space)
    local names = {}
    for i, field in ipairs(call.format(space)) do names[i] = field.name end
    return names
end

-- A function that gives the values of the wanted fields, from a tuple with the named ones.
function tuples.picker(names, wanted)
    local positions, at, count = tuples.positions(names), {}, #wanted
    for i, name in ipairs(wanted) do at[i] = positions[name] or call.outdated('field ' .. name) end
    if count == 1 then return function(tuple) return {tuple[at[1]]} end end
    return function(tuple)
        local picked = {}
        for i = 1, count do picked[i] = tuple[at[i]] end
        return picked
    end
end

-- A function that gives, for each tuple of a list, a tuple of the wanted fields; or false if one of those is NULL.
function tuples.projector(names, wanted)
    local move = packed.mover(names, wanted)
    return function(list)
        local projected = move(list)
        for i, raw in ipairs(projected) do
            local tuple, whole = packed.tuple(raw), true
            for at = 1, #wanted do whole = whole and tuple[at] ~= nil end
            projected[i] = whole and tuple
        end
        return projected
    end
end

function tuples.received(request)
    local list, offset = {}, 0
    for i, size in ipairs(request.sizes) do
        list[i], offset = packed.tuple(call.tuples_in, offset, size), offset + size
    end
    return list
end

-- Sends these with the answer, which must name their fields.
function tuples.send(list)
    call.tuples_out = packed.joined(list)
end

-- Fails the batch because of this tuple. The caller words its key, and gets only the start of a long field.
function tuples.refuse(names, tuple, problem, column)
    local short = {packed.header(#names)}
    for i = 1, #names do
        local field = packed.fields({tuple}, i)[1]
        short[i + 1] = #field <= SHOWN and field or msgpack.encode(tostring(tuple[i]):sub(1, SHOWN))
    end
    call.tuples_out = table.concat(short)
    error({kind = 'BAD_ROW', message = problem, column = column, fields = names, bytes = call.size(tuple)}, 0)
end

-- The most bytes of fields that a tuple of the space can have, with room for its header, its offsets and a sys_to.
function tuples.capacity(space)
    local room = box.cfg[space.engine .. '_max_tuple_size'] - 32
    for _, index in ipairs(box.space._vindex:select(space.id)) do room = room - 4 * #index[6] end
    return room
end

function tuples.check_size(names, tuple, bytes, capacity, what)
    if bytes <= capacity then return end
    tuples.refuse(names, tuple, ('%s takes %d bytes, and a Tarantool tuple has room for %d; raise memtx_max_tuple_size')
        :format(what, bytes, capacity))
end

return tuples
