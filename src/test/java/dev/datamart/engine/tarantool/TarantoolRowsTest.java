package dev.datamart.engine.tarantool;

import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.contract.RowsFixture;

class TarantoolRowsTest implements RowsContract {
    @Override
    public RowsFixture fixture() {
        return TarantoolFixture.SHARED;
    }
}
