package dev.datamart.ingest;

import static dev.datamart.ingest.Reading.row;
import static dev.datamart.ingest.Reading.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.data.Row;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What names and marker columns make of a file's rows, and which rows are kept of a repeated key. */
class MeaningsTest {
    private static final Shape SHAPE = Reading.shape("id BIGINT", "price_eur DECIMAL(6,2) required");

    private static List<InputRow> read(String text, @Nullable String op, @Nullable String rank, String... where)
            throws IOException {
        RowMeaning meaning =
                new RowMeaning(RowMeaning.Purpose.UPSERT, op, rank, null, RowScope.parse(List.of(where)), List.of());
        List<InputRow> rows = new ArrayList<>();
        try (RowFile file = new RowFile(
                new ByteArrayInputStream(text.replace('/', '\n').getBytes(UTF_8)),
                new RowLayout(SHAPE, meaning, Set.of(), new FileOptions()),
                new FileOptions())) {
            for (var next = file.next(); next.isPresent(); next = file.next()) {
                rows.add(next.get());
            }
        }
        return rows;
    }

    private static String shown(InputRow input) {
        if (input instanceof InputRow.Faulty faulty) {
            return (faulty.fault().isFatal() ? "fatal" : "bad")
                    + faulty.key()
                            .map(key -> " " + key.values().get(0).asLong())
                            .orElse("");
        }
        return input instanceof InputRow.Change ? String.join(" ", Reading.texts(SHAPE, input)) : "old";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            op           | op,id,price_eur/c,1,1/U,2,2/ D ,3,junk/-U,4,4/x,5,5/,6,6/1,7,7 | 1 1.00;2 2.00;3;old;bad 5;bad 6;bad 7
            op           | Op,id/d,1/i,2                                                  | 1;bad 2
            op           | {"op":"d","id":1}/{"op":"r","id":2,"price_eur":2}/{"id":3}     | 1;2 2.00;bad 3
            __deleted    | id,price_eur,__deleted/1,1,false/2,,true                       | 1 1.00;2
            sys_op       | id,price_eur,sys_op/1,1,0/2,,1/3,3,                            | 1 1.00;2;3 3.00
            __$operation | __$operation,id,price_eur/1,1,1/2,2,2/3,3,3/4,3,4              | 1;2 2.00;old;3 4.00
            _change      | id,price_eur,_cn,_change/1,1,7,update_preimage/1,2,7,update_postimage | old;1 2.00
                         | id,price_eur,_change/1,1,insert/2,2,delete                     | 1 1.00;fatal 2
                         | id,price_eur/1,x/y,2/3,3,3/4,4                                 | bad 1;bad;bad;4 4.00
                         | id;price_eur/1;1,5/2;2.5                                       | 1 1.50;fatal 2
                         | {"id":1,"colour":2}/{"price_eur":2}                            | bad 1;bad
            """)
    void eachRecordIsAChangeOrAFaultWithItsKey(String op, String file, String expected) throws IOException {
        assertThat(read(file, op, null).stream().map(MeaningsTest::shown)).containsExactly(expected.split(";", -1));
    }

    @Test
    void rowOutsideTheScopeCannotBeRejected() throws IOException {
        assertThat(read("id,price_eur/1,9/2,10", null, null, "price_eur<10").stream()
                        .map(MeaningsTest::shown))
                .containsExactly("1 9.00", "fatal 2");
    }

    @Test
    void punctuationIsPassedOverOnlyWhereNoOtherNameCouldBeMeant() throws IOException {
        assertThat(rows(SHAPE, "ID #,Price (EUR)\n1,2\n", "")).containsExactly(row("1", "2.00"));
        assertThat(rows(SHAPE, "id,Price (EUR),price_eur\n1,2,3\n", "--ignore-extra-columns"))
                .containsExactly(row("1", "3.00"));
        assertThatThrownBy(() -> rows(SHAPE, "id,Price (EUR),Price [EUR]\n1,2,3\n", ""))
                .hasMessageContainingAll("no column 'Price (EUR)'", "--rename");
        assertThatThrownBy(() -> rows(SHAPE, "Цена id,price_eur\n1,2\n", ""))
                .hasMessageContaining("no column 'Цена id'");
        assertThat(rows(SHAPE, "№,a=b\n1,2\n", "--rename №=id --rename A=B=Price_EUR"))
                .containsExactly(row("1", "2.00"));
        assertThat(rows(SHAPE, "{\"id\":1,\"price_eur\":2}", "--rename id=price_eur --rename price_eur=id"))
                .containsExactly(row("2", "1.00"));
    }

    @Test
    void rankIsATimeOrANumberInAnyColumn() throws IOException {
        List<InputRow> rows = read(
                "id,price_eur,op,Seen At/1,1,u,2026-01-01 12:00+03/1,2,u,2026-01-01T10:00:00Z/1,3,u,/1,,d,/1,4,u,7",
                "op",
                "seen_at");
        assertThat(rows.subList(0, 3).stream()
                        .map(InputRow.Change.class::cast)
                        .sorted(Comparator.comparingLong(InputRow.Change::rank))
                        .map(MeaningsTest::shown))
                .containsExactly("1 3.00", "1 1.00", "1 2.00");
        assertThat(rows.subList(3, 5).stream().map(MeaningsTest::shown)).containsExactly("bad 1", "fatal 1");
    }

    @Test
    void repeatsAreSettledAndNamedAsAMapWouldHaveIt() {
        Random random = new Random(37);
        Map<Datum, InputRow.Change> first = new HashMap<>();
        Map<Datum, InputRow.Change> winner = new HashMap<>();
        Set<Repeats.Conflict> expected = new HashSet<>();
        List<Row> kept = new ArrayList<>();
        Set<Repeats.Conflict> named = new HashSet<>();
        try (Repeats keeping = new Repeats.KeepingLast(SHAPE, kept::add);
                Repeats passing = new Repeats.Passing(SHAPE, row -> {})) {
            for (long line = 1; line <= 40_000; line++) {
                Datum key = new Datum.Whole(random.nextInt(30_000) - 15_000);
                InputRow.Change change = new InputRow.Change(
                        line, new Row(List.of(key, new Datum.Whole(random.nextInt(3))), false), random.nextInt(3) - 1);
                keeping.add(change);
                passing.add(change);
                winner.merge(key, change, (old, next) -> next.rank() >= old.rank() ? next : old);
                InputRow.Change earliest = first.computeIfAbsent(key, unseen -> change);
                if (!earliest.row().equals(change.row())) {
                    expected.add(new Repeats.Conflict("key (id=" + key.asLong() + ")", earliest.line(), line));
                }
            }
            keeping.finish();
            passing.conflicts(named::add);
        }
        assertThat(kept)
                .hasSize(winner.size())
                .allMatch(row -> row.equals(winner.get(row.values().get(0)).row()));
        assertThat(named).isNotEmpty().isEqualTo(expected);
    }
}
