-- Many rows at a time, as MessagePack. The JIT gives up on any loop that uses Tarantool's own wrappers, and one tuple[i]
-- then costs as much as half an insert. So each loop here does one thing to a whole list, through the C API.
local call = (...).call
local digest, ffi = require('digest'), require('ffi')
local msgpack, msgpackffi = require('msgpack'), require('msgpackffi')
local packed, C = {}, ffi.C
local NIL, TUPLE, CHARS = '\xc0', ffi.typeof(box.tuple.new()), ffi.typeof('const char *')
packed.NIL = NIL

-- Each declaration takes room for good, so it is made once in a server's life.
for name, declaration in pairs({
    box_tuple_format_default = 'void *%s(void);',
    box_tuple_new = 'box_tuple_t *%s(void *, const char *, const char *);',
    box_tuple_to_buf = 'ssize_t %s(box_tuple_t *, char *, size_t);',
    box_insert = 'int %s(uint32_t, const char *, const char *, box_tuple_t **);',
    box_replace = 'int %s(uint32_t, const char *, const char *, box_tuple_t **);',
    box_delete = 'int %s(uint32_t, uint32_t, const char *, const char *, box_tuple_t **);',
    box_index_max = 'int %s(uint32_t, uint32_t, const char *, const char *, box_tuple_t **);',
    box_index_iterator = 'box_iterator_t *%s(uint32_t, uint32_t, int, const char *, const char *);',
}) do
    if not pcall(function() return C[name] end) then ffi.cdef(declaration:format(name)) end
end

-- It lives until the transaction that holds it, or else the call, ends. A finalizer would cost more than the insert.
local function held(tuple)
    C.box_tuple_ref(tuple)
    call.referenced[#call.referenced + 1] = tuple
    return ffi.cast(TUPLE, tuple)
end

function packed.tuple(raw, offset, size)
    local start = ffi.cast(CHARS, raw) + (offset or 0)
    local tuple = C.box_tuple_new(C.box_tuple_format_default(), start, start + (size or #raw))
    if tuple == nil then box.error() end
    return held(tuple)
end

function packed.header(count)
    return count < 16 and string.char(0x90 + count) or '\xdc' .. string.fromhex(('%04x'):format(count))
end

-- For each tuple, the fields at a position, or from there to another. They are NULL where it ends before them.
function packed.fields(list, from, to)
    local raws = {}
    to = to or from
    for i = 1, #list do
        local tuple = list[i]
        local count = tuple and C.box_tuple_field_count(tuple) or 0
        if to < count then
            local start = C.box_tuple_field(tuple, from - 1)
            raws[i] = ffi.string(start, C.box_tuple_field(tuple, to) - start)
        elseif from <= count then
            local start, first = C.box_tuple_field(tuple, from - 1), C.box_tuple_field(tuple, 0)
            -- The array's header, before the first field, is as long as its writer chose.
            local header = count < 16 and first[-1] % 256 == 0x90 + count and 1 or first[-3] % 256 == 0xdc and 3 or 5
            raws[i] = ffi.string(start, call.size(tuple) - header - (start - first))
            if to > count then raws[i] = raws[i] .. NIL:rep(to - count) end
        else
            raws[i] = NIL:rep(to - from + 1)
        end
    end
    return raws
end

-- Those of the tuples that have this whole number at a position.
function packed.having(list, position, number)
    local chosen, wanted = {}, msgpack.encode(number)
    for i, found in ipairs(packed.fields(list, position)) do
        if found == wanted then chosen[#chosen + 1] = list[i] end
    end
    return chosen
end

-- The MessagePack of all the tuples, one after another.
function packed.joined(list)
    local size, offset = 0, 0
    for i = 1, #list do size = size + call.size(list[i]) end
    local buffer = ffi.new('char[?]', size)
    for i = 1, #list do offset = offset + tonumber(C.box_tuple_to_buf(list[i], buffer + offset, size - offset)) end
    return ffi.string(buffer, size)
end

local function append(raws, more, constant)
    for i = 1, #raws do raws[i] = raws[i] .. more[i] .. constant end
end

-- A function that lays tuples with the named fields out for the target's. It takes the tuples, and for each field that is
-- set, its MessagePack: one for all, or a list. Fields that lie side by side in both are copied as one run.
function packed.mover(names, target, set_names)
    local positions, is_set, runs = call.positions(names), call.positions(set_names or {}), {}
    for _, name in ipairs(target) do
        local at, last = not is_set[name] and positions[name], runs[#runs]
        if at and last and last.to == at - 1 then
            last.to = at
        else
            table.insert(runs, {name = name, from = at, to = at})
        end
    end
    return function(list, set)
        -- What differs from tuple to tuple, each after a constant and before the next.
        local raws, pieces, constants = {}, {}, {packed.header(#target)}
        for _, run in ipairs(runs) do
            local piece = run.from and packed.fields(list, run.from, run.to) or set and set[run.name] or NIL
            if type(piece) == 'string' then
                constants[#constants] = constants[#constants] .. piece
            else
                pieces[#pieces + 1], constants[#constants + 1] = piece, ''
            end
        end
        for i = 1, #list do raws[i] = constants[1] end
        for i, piece in ipairs(pieces) do append(raws, piece, constants[i + 1]) end
        return raws
    end
end

-- For each tuple, what vshard's bucket_id_mpcrc32 gives for the fields at these positions. Integers must be in their
-- shortest form. The buckets' MessagePack is kept from call to call.
call.held.buckets = call.held.buckets or setmetatable({}, {__index = function(known, bucket)
    known[bucket] = msgpack.encode(bucket)
    return known[bucket]
end})
function packed.buckets(list, positions, count)
    local sums, encoded = {}, call.held.buckets
    for _, position in ipairs(positions) do
        for i, raw in ipairs(packed.fields(list, position)) do
            local kind = raw:byte()
            if kind >= 0x80 and kind < 0xe0 and (kind < 0xcc or kind > 0xd3) then
                local value = msgpack.decode(raw)
                raw = type(value) == 'string' and value or msgpackffi.encode(value)
            end
            sums[i] = digest.crc32_update(sums[i] or digest.crc32.crc_begin, raw)
        end
    end
    for i = 1, #list do sums[i] = encoded[tonumber(sums[i] or digest.crc32.crc_begin) % count + 1] end
    return sums
end

-- As space:select, but the tuples last only until the transaction ends. A reading that can yield or run Lua is left to
-- select: that of vinyl, and any while a newer server has this flag set.
function packed.select(space, key, options)
    local has_flag, unsafe = pcall(function() return C.box_read_ffi_is_disabled end)
    if space.engine ~= 'memtx' or (has_flag and unsafe) then return space:select(key, options) end
    local list, result, raw = {}, ffi.new('box_tuple_t *[1]'), msgpackffi.encode(key or {})
    local iterator = C.box_index_iterator(space.id, 0, box.index[options.iterator], raw, ffi.cast(CHARS, raw) + #raw)
    if iterator == nil then box.error() end
    local failed = false
    for i = 1, options.limit do
        failed = C.box_iterator_next(iterator, result) ~= 0
        if failed or result[0] == nil then break end
        list[i] = held(result[0])
    end
    C.box_iterator_free(iterator)
    if failed then box.error() end
    -- The iterator reads the key in place, so this keeps it from the garbage collector.
    return list, raw
end

-- The rest can yield, or run a trigger. That is safe from the interpreter, but not from compiled code.

-- For each key, the last tuple whose primary key starts with it, or false.
function packed.last(space, keys)
    local found, result, id = {}, ffi.new('box_tuple_t *[1]'), space.id
    for i = 1, #keys do
        local start = ffi.cast(CHARS, keys[i])
        if C.box_index_max(id, 0, start, start + #keys[i], result) ~= 0 then box.error() end
        found[i] = result[0] ~= nil and held(result[0])
    end
    return found
end

-- Returns whether the space took it.
function packed.try_insert(space, raw)
    return C.box_insert(space.id, raw, ffi.cast(CHARS, raw) + #raw, nil) == 0
end

function packed.insert(space, raw)
    if not packed.try_insert(space, raw) then box.error() end
end

function packed.replace(space, raw)
    if C.box_replace(space.id, raw, ffi.cast(CHARS, raw) + #raw, nil) ~= 0 then box.error() end
end

function packed.delete(space, key)
    if C.box_delete(space.id, 0, key, ffi.cast(CHARS, key) + #key, nil) ~= 0 then box.error() end
end

for _, name in ipairs({'last', 'try_insert', 'replace', 'delete'}) do jit.off(packed[name]) end

return packed
