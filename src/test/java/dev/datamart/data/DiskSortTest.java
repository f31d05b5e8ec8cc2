package dev.datamart.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskSortTest {
    /** The runs are so many that they are merged in rounds, or a few, or all stay in memory. */
    @ParameterizedTest
    @ValueSource(longs = {100, 50_000, 1 << 30})
    void givesEveryRecordInOrderEachTime(long runBytes) {
        Random random = new Random(runBytes);
        List<String> given = new ArrayList<>();
        try (DiskSort sort = new DiskSort(runBytes)) {
            for (int i = 0; i < 5000; i++) {
                byte[] record = new byte[i % 1000 == 0 ? 70_000 : random.nextInt(6)];
                random.nextBytes(record);
                sort.add(record);
                given.add(HexFormat.of().formatHex(record));
            }
            for (int pass = 0; pass < 2; pass++) {
                List<String> sorted = new ArrayList<>();
                sort.forEach(record -> sorted.add(HexFormat.of().formatHex(record)));
                assertThat(sorted).isEqualTo(given.stream().sorted().toList());
            }
        }
    }
}
