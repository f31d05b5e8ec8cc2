-- Changes single values. The other fields of a tuple never become Lua values, which would turn bytes into text.
local decimal, ffi, msgpack, utf8 = require('decimal'), require('ffi'), require('msgpack'), require('utf8')
local uuid = require('uuid')
local values = {}
local MICROS_PER_DAY = 86400000000LL

function values.digits(value)
    if type(value) == 'number' then return ('%.0f'):format(value) end
    return (tostring(value):gsub('U?LL$', ''))
end

-- Whether two values are equal, arrays by their elements. NULL equals NULL.
function values.same(one, other)
    if type(one) ~= 'table' or type(other) ~= 'table' then
        return (one == nil) == (other == nil) and type(one) ~= 'table' and type(other) ~= 'table' and (one == nil or one == other)
    end
    for i = 1, math.max(#one, #other) do
        if #one ~= #other or not values.same(one[i], other[i]) then return false end
    end
    return true
end

local function exact(value, cast)
    local rounded = decimal.round(decimal.new(values.digits(value)), cast.scale)
    if rounded < decimal.new(cast.min) or rounded > decimal.new(cast.max) then return nil end
    -- Rounding can leave a negative zero.
    return decimal.rescale(rounded == decimal.new(0) and decimal.new(0) or rounded, cast.scale)
end

local CASTS = {decimal = exact}

function CASTS.integer(value, cast)
    local whole = exact(value, cast)
    return whole and tonumber64(tostring(whole))
end

function CASTS.text(value, cast)
    local text = type(value) == 'string' and value or values.digits(value)
    if cast.length == 0 or (utf8.len(text) or #text) <= cast.length then return text end
end

function CASTS.uuid(value)
    return uuid.fromstr(tostring(value))
end

function CASTS.float(value)
    local wide = tonumber(value)
    local narrow = tonumber(ffi.new('float', wide))
    if narrow == wide or (narrow ~= 0 and math.abs(narrow) ~= math.huge) then return narrow end
end

function CASTS.double(value)
    return tonumber(value)
end

function CASTS.days_to_micros(value)
    return MICROS_PER_DAY * value
end

-- The value in its new type, or nil when it does not fit.
function values.cast(value, cast)
    return CASTS[cast.to](value, cast)
end

local PARSERS = {
    boolean = function(text) return text == 'true' end,
    integer = tonumber64,
    number = tonumber,
    decimal = decimal.new,
    string = tostring,
    unsigned = tonumber64,
    uuid = uuid.fromstr,
}

-- The value that a field of this type holds for the text.
function values.parse(field_type, text)
    return PARSERS[field_type](text)
end

-- Before 3.0 Lua has no value for bytes, so the update is written in MessagePack and given to the C API.
local function update_raw(tuple, at, raw)
    local update = '\x91\x93' .. msgpack.encode('=') .. msgpack.encode(at) .. raw
    local start = ffi.cast('const char *', update)
    local result = ffi.C.box_tuple_update(tuple, start, start + #update)
    if result == nil then box.error() end
    return (box.tuple.bless or box.internal.tuple.bless)(result)
end

-- A function that gives a tuple this value at this position, and a short one NULL in the fields between. Bytes, and the
-- MessagePack of an array, are given in hexadecimal.
function values.setter(at, field_type, text)
    return function(tuple)
        local longer = box.tuple.new(tuple)
        while #longer < at do longer = longer:update({{'!', -1, box.NULL}}) end
        if field_type == 'varbinary' then return update_raw(longer, at, string.fromhex(('c6%08x'):format(#text / 2) .. text)) end
        if field_type == 'array' then return update_raw(longer, at, string.fromhex(text)) end
        return longer:update({{'=', at, values.parse(field_type, text)}})
    end
end

return values
