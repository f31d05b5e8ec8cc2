package dev.datamart.engine.contract;

/** What every engine must pass in moving rows. */
public interface RowsContract
        extends WriteContract,
                GuardContract,
                ScopeContract,
                DesignContract,
                ExpiryContract,
                FencingContract,
                FeedContract {}
