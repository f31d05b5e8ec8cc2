package dev.datamart.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParallelTest {
    @Test
    void itemsThatWaitForEachOtherGiveTheirResultsInOrder() {
        Phaser together = new Phaser(3);

        List<Integer> results = Parallel.map(List.of(1, 2, 3), item -> {
            together.arriveAndAwaitAdvance();
            return item * 10;
        });

        assertThat(results).containsExactly(10, 20, 30);
    }

    @Test
    void firstItemsFailureIsThrownOnlyOnceTheOthersHaveEnded() {
        RuntimeException first = new IllegalStateException("first");
        AtomicBoolean lastEnded = new AtomicBoolean();
        Runnable fails = () -> {
            throw first;
        };
        Runnable failsLater = () -> {
            new CompletableFuture<Boolean>()
                    .completeOnTimeout(true, 200, TimeUnit.MILLISECONDS)
                    .join();
            lastEnded.set(true);
            throw new IllegalStateException("second");
        };

        assertThatThrownBy(() -> Parallel.forEach(List.of(fails, failsLater), Runnable::run))
                .isSameAs(first);
        assertThat(lastEnded).isTrue();
    }
}
