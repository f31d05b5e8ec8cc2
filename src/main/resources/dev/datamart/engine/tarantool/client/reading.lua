-- Reads rows, a bounded batch at a time.
local call, packed, tuples = (...).call, (...).packed, (...).tuples
local msgpack = require('msgpack')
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
    local batch, after = call.batch(space, request.after and (msgpack.decode(string.fromhex(request.after))), packed.select)
    local names, wanted = tuples.names(space), {}
    local own = request.marked and packed.having(batch, #names + 1, request.marked) or batch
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

return reading
