package dev.datamart.testing;

import dev.datamart.engine.RowStore;
import dev.datamart.engine.Session;
import dev.datamart.engine.Sink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Interrupts the work right after its n-th write to an engine. */
final class Interruptions {
    private static final Set<Class<?>> WRAPPED = Set.of(Session.class, RowStore.class, Sink.class);
    private static final Set<String> WRITES =
            Set.of("record", "release", "run", "commit", "open", "prepare", "apply", "discard", "log", "finish");

    private volatile Runnable interruption = () -> {};

    private final AtomicInteger writesLeft = new AtomicInteger();

    /** Zero for never. */
    void after(int writes, Runnable then) {
        interruption = then;
        writesLeft.set(writes);
    }

    boolean hasHappened() {
        return writesLeft.get() <= 0;
    }

    <T> T wrap(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (WRITES.contains(method.getName()) && writesLeft.decrementAndGet() == 0) {
                        interruption.run();
                    }
                    return WRAPPED.contains(method.getReturnType()) ? wrap(method.getReturnType(), result) : result;
                }));
    }
}
