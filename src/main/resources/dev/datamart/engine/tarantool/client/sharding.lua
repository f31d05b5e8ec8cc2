-- Holds a vshard storage's buckets in place, with the reference that vshard's own map-reduce takes. It starts once no bucket
-- is on its way or left as garbage, and ends with the session at the latest. Each fenced transaction checks that it lasts.
local call = (...).call
local fiber, msgpack = require('fiber'), require('msgpack')
local sharding = {}
local PATIENCE, LIFETIME = 30, 24 * 3600

-- By session and id, the buckets of each hold, as a set of their MessagePack.
call.held.holds = call.held.holds or {}
local holds = call.held.holds

local function references()
    return package.loaded['vshard.storage.ref']
end

-- The reference waits for as long as it would live, so the wait is cut short from outside.
local function reference(id)
    if references().check == nil then call.fail('MISCONFIGURED', 'this vshard cannot confirm a reference; upgrade it') end
    local session, done, ended = box.session.id(), fiber.cond(), false
    local adding = fiber.new(function()
        pcall(references().add, id, session, LIFETIME)
        ended = true
        done:signal()
    end)
    done:wait(PATIENCE)
    if not ended then adding:cancel() end
    if not references().check(id, session) then
        call.fail('LOCK_TIMEOUT', 'buckets are being moved, or wait for recovery; see vshard.storage.info(). This is tried again')
    end
end

function sharding.hold_buckets(request)
    if box.space._bucket == nil then return {} end
    for session in pairs(holds) do
        if not box.session.exists(session) then holds[session] = nil end
    end
    if references() then reference(request.id) end
    local owned, list = {}, {}
    for _, bucket in box.space._bucket:pairs() do
        if bucket[2] == 'active' or bucket[2] == 'pinned' then
            owned[msgpack.encode(bucket[1])] = true
            list[#list + 1] = bucket[1]
        end
    end
    holds[box.session.id()] = holds[box.session.id()] or {}
    holds[box.session.id()][request.id] = owned
    local storage = package.loaded['vshard.storage']
    return {buckets = list, total = storage and storage.internal.total_bucket_count}
end

function sharding.confirm_hold(request)
    call.buckets(request.id)
end

function sharding.release_buckets(request)
    if references() then references().del(request.id, box.session.id()) end
    if holds[box.session.id()] then holds[box.session.id()][request.id] = nil end
end

return sharding
