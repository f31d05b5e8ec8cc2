package dev.datamart.spi.data;

import dev.datamart.state.FencingToken;
import dev.datamart.state.Operation;

/** What one table of a commit has staged in a datasource. */
public record StagedBatch(FencingToken token, Operation operation) {

    public boolean isApplied() {
        return token.lastCn() >= operation.cn();
    }

    /** A node records the cn only once all nodes have the batch. So where a node keeps what it has acknowledged, this is proof for all. */
    public boolean isAppliedAnywhere() {
        return token.states().values().stream()
                .anyMatch(state -> state.progress().lastCn() >= operation.cn());
    }
}
