package dev.datamart.converge;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.Applied;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Owner;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Session;
import dev.datamart.engine.Sink;
import dev.datamart.engine.Tenure;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import java.util.Collection;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** One datasource that has an entity's tables, with the entity's claim on each of its nodes. */
public record Holder(Source source, Tenure tenure, Mandate mandate) {
    /** Throws {@link Obstacle} unless every node is up, names this owner, and has one finished structure. */
    public static Holder read(Job job, Owner me, String datasource) {
        Entity entity = job.entity();
        Source source = job.sources().get(datasource);
        if (!source.problems().isEmpty()) {
            throw new Obstacle(source.problems().get(0));
        }
        SortedMap<String, Claim> claims = new TreeMap<>();
        Shape shape = null;
        for (Source.Member member : source.members()) {
            Optional<Claim> claim = source.guard(() -> member.node().claim(entity.schema(), entity.table()));
            if (claim.isPresent() && !claim.get().owner().equals(me)) {
                throw new Obstacle(new Problem(
                        datasource,
                        Reason.CONFLICT,
                        "the table belongs to " + claim.get().owner()));
            }
            Applied applied =
                    claim.filter(found -> !found.changing()).map(Claim::applied).orElse(null);
            if (applied == null || (shape != null && !shape.storesRowsLike(applied.shape()))) {
                throw new Obstacle(
                        new Problem(datasource, Reason.APPLYING, "the table is still being created or changed"));
            }
            shape = applied.shape();
            claims.put(member.node().name(), claim.get());
        }
        job.mandate().confirm();
        return new Holder(
                source,
                new Tenure(
                        entity.withShape(requireNonNull(shape)),
                        source.alias(),
                        entity.access().plus(source.access()),
                        claims),
                job.mandate());
    }

    public String name() {
        return source.name();
    }

    public Collection<Claim> claims() {
        return tenure.claims().values();
    }

    public Applied applied() {
        return requireNonNull(claims().iterator().next().applied());
    }

    /** Whether it is still to be filled from another datasource. */
    public boolean isUnfilled() {
        return tenure.lastCn() == Claim.Progress.UNFILLED.lastCn();
    }

    /** Runs work on its rows, turning a server's failure into an {@link Obstacle} that names the datasource. */
    public <T> T get(BiFunction<RowStore, Tenure, T> work) {
        return source.guard(() -> work.apply(source.engine().rows(), tenure));
    }

    public void run(BiConsumer<RowStore, Tenure> work) {
        get((rows, held) -> {
            work.accept(rows, held);
            return true;
        });
    }

    /** A sink whose failures name this datasource, whichever one's reader is feeding it. */
    public <T> Sink<T> sink(BiFunction<RowStore, Tenure, Sink<T>> open) {
        Sink<T> sink = get(open);
        return new Sink<>() {
            @Override
            public void accept(T row) {
                run((rows, held) -> sink.accept(row));
            }

            @Override
            public void finish() {
                run((rows, held) -> sink.finish());
            }

            @Override
            public void close() {
                sink.close();
            }
        };
    }

    /** Changes the claim on each node and marks it as ours, if it is still as it was read or already as it should become. */
    public Holder update(UnaryOperator<Claim> change) {
        Entity entity = tenure.entity();
        SortedMap<String, Claim> claims = new TreeMap<>();
        for (Source.Member member : source.members()) {
            String node = member.node().name();
            Claim before = requireNonNull(tenure.claims().get(node));
            Claim after = change.apply(before).by(mandate.actor());
            claims.put(node, after);
            if (!after.equals(before)) {
                run((rows, held) -> {
                    try (Session session = member.node().lock(entity.schema(), entity.table())) {
                        Optional<Claim> found = session.claim(entity.table());
                        if (!found.equals(Optional.of(after))) {
                            held.verify(node, found);
                            session.record(after);
                            session.commit();
                        }
                    }
                });
            }
        }
        return new Holder(source, new Tenure(entity, tenure.alias(), tenure.access(), claims), mandate);
    }
}
