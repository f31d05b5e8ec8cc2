package dev.datamart.engine.contract;

/** What every engine must pass. A DBMS joins by implementing this with its {@link EngineFixture}. */
public interface EngineContract
        extends LayoutContract, ChangeContract, DriftContract, OwnershipContract, ConnectionContract {}
