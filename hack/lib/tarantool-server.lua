-- Usage: tarantool-server.lua ADDRESS [ADDRESS_TO_REPLICATE], in the data directory, with SANDBOX_PASSWORD set.
local address, source = arg[1], arg[2]
local password = assert(os.getenv('SANDBOX_PASSWORD'))
local options = {listen = address, memtx_memory = 2 * 1024 * 1024 * 1024}

if source then
    options.read_only = true
    options.replication = ('datamart:%s@%s'):format(password, source)
    if #require('fio').glob('*.snap') > 0 then
        -- With data of its own, the replica need not wait for a source that is down.
        options.replication_connect_quorum = 0
        options.replication_connect_timeout = 1
    end
end

box.cfg(options)

if not source then
    box.schema.user.create('datamart', {password = password, if_not_exists = true})
    box.schema.user.grant('datamart', 'super', nil, nil, {if_not_exists = true})
end
