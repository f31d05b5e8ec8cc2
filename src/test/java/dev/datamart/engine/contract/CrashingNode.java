package dev.datamart.engine.contract;

import dev.datamart.engine.Node;
import dev.datamart.engine.Session;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Ends a pass right after its n-th write to a node, as a killed process would: nothing after it runs. */
public final class CrashingNode implements UnaryOperator<Node> {
    private static final Set<String> READS = Set.of("read", "close");

    /** Not an exception that the code under test knows. */
    public static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final AtomicInteger writesLeft;

    public CrashingNode(int writes) {
        this.writesLeft = new AtomicInteger(writes);
    }

    @Override
    public Node apply(Node node) {
        return wrap(Node.class, node);
    }

    private <T> T wrap(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (type == Session.class
                            && !READS.contains(method.getName())
                            && writesLeft.decrementAndGet() == 0) {
                        throw new Crash();
                    }
                    return result instanceof Session session ? wrap(Session.class, session) : result;
                }));
    }
}
