package dev.datamart.testing;

import dev.datamart.engine.RowStore;
import dev.datamart.engine.Session;
import dev.datamart.engine.Sink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Ends the work right after its n-th write to an engine, as a killed process would: nothing after it runs. */
final class Crashes {
    private static final Set<Class<?>> WRAPPED = Set.of(Session.class, RowStore.class, Sink.class);
    private static final Set<String> WRITES =
            Set.of("record", "release", "run", "commit", "open", "prepare", "apply", "discard", "log", "finish");

    /** Not an exception that the code under test knows. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final AtomicInteger writesLeft = new AtomicInteger();

    /** Zero for never. */
    void after(int writes) {
        writesLeft.set(writes);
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
                        throw new Crash();
                    }
                    return WRAPPED.contains(method.getReturnType()) ? wrap(method.getReturnType(), result) : result;
                }));
    }
}
