package dev.datamart.write;

import dev.datamart.engine.Engine;
import dev.datamart.engine.RowStore;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Acts at an exact point of a commit: when a method of one datasource's real {@link RowStore} has returned. */
final class Tripwire {
    private final Map<List<String>, Runnable> actions = new HashMap<>();

    /** Acts once. */
    void after(String datasource, String method, Runnable action) {
        actions.put(List.of(datasource, method), action);
    }

    boolean isSet() {
        return !actions.isEmpty();
    }

    Engine watch(String datasource, Engine engine) {
        return watch(datasource, Engine.class, engine);
    }

    private <T> T watch(String datasource, Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(target, arguments);
                        Optional.ofNullable(actions.remove(List.of(datasource, method.getName())))
                                .ifPresent(Runnable::run);
                        return result instanceof RowStore rows ? watch(datasource, RowStore.class, rows) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
