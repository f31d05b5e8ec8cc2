package dev.datamart.engine.greenplum;

import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.datamart.engine.contract.DesignContract;
import dev.datamart.engine.contract.ReadingContract;
import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.postgres.AsOfContract;
import dev.datamart.engine.postgres.LoadContract;
import dev.datamart.engine.postgres.PartitionContract;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = GreenplumFixture.URL, matches = ".+")
class GreenplumRowsTest implements RowsContract, LoadContract, PartitionContract, AsOfContract, ReadingContract {
    @Override
    public PostgresFixture fixture() {
        return GreenplumFixture.shared();
    }

    /** Version 6 refuses every design. */
    @BeforeEach
    void skipDesignsOn6(TestInfo test) {
        Class<?> contract = test.getTestMethod().orElseThrow().getDeclaringClass();
        assumeFalse(GreenplumFixture.shared().major() == 6
                && List.of(DesignContract.class, PartitionContract.class, GreenplumRowsTest.class)
                        .contains(contract));
    }

    @Test
    void partitionsHaveTheDeclaredStorage() {
        Mart mart = mart();
        Spec spec = DesignContract.sales(EntityKind.LOGICAL_TABLE).designed(DesignContract.MONTHLY);
        mart.ready(spec);
        mart.write(spec, Operation.Mode.MERGE, upserts("1|1|2026-01-31|a"));
        assertThat(fixture().lines(spec.schema(), """
                SELECT amname, reloptions::text FROM pg_class c JOIN pg_am m ON m.oid = relam
                WHERE relnamespace = '$S'::regnamespace AND relkind = 'r' AND relname ~ '202601$'"""))
                .singleElement()
                .asString()
                .contains("ao_column", "compresstype=zlib", "compresslevel=2");
    }
}
