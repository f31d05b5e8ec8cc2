package dev.datamart.spi.data;

import dev.datamart.state.FencingToken;
import dev.datamart.state.Operation;

/** What one table of a commit has staged in a datasource. */
public record StagedBatch(FencingToken token, Operation operation) {

    /** A node records the cn only once all nodes have the batch, so one such record is proof for all. */
    public boolean isApplied() {
        return token.states().values().stream()
                .anyMatch(state -> state.progress().lastCn() >= operation.cn());
    }
}
