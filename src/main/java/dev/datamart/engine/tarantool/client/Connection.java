package dev.datamart.engine.tarantool.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.error.EngineException;
import dev.datamart.spi.connect.ConnectionFailures;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.PortProbe;
import dev.datamart.spi.connect.Tls;
import dev.datamart.support.Threads;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.tarantool.driver.TarantoolVersionHolder;
import io.tarantool.driver.api.TarantoolClientConfig;
import io.tarantool.driver.auth.SimpleTarantoolCredentials;
import io.tarantool.driver.core.RequestFutureManager;
import io.tarantool.driver.core.TarantoolChannelInitializer;
import io.tarantool.driver.mappers.DefaultMessagePackMapper;
import io.tarantool.driver.mappers.MessagePackMapper;
import io.tarantool.driver.mappers.factories.DefaultMessagePackMapperFactory;
import io.tarantool.driver.protocol.TarantoolProtocolException;
import io.tarantool.driver.protocol.TarantoolRequest;
import io.tarantool.driver.protocol.requests.TarantoolEvalRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;
import org.msgpack.value.ArrayValue;
import org.msgpack.value.Value;
import org.msgpack.value.ValueType;

/**
 * One logged-in connection, on the driver's protocol handlers. The driver's own client is not used: it leaves calls
 * waiting when their connection is lost, keeps each answer in memory until a timeout that long calls cannot have, starts
 * TLS without the host's name and so cannot verify it, and has an event loop for each instance.
 */
public final class Connection implements AutoCloseable {
    private static final EventLoopGroup LOOP = new NioEventLoopGroup(1, Threads.named("tarantool"));
    private static final MessagePackMapper MAPPER =
            DefaultMessagePackMapperFactory.getInstance().defaultComplexTypesMapper();
    private static final MessagePackMapper UNCONVERTED = unconverted();
    private static final ScheduledExecutorService NO_TIMERS = noTimers();

    /** Tarantool greets at once. A server that has not done so by now may be waiting for another protocol. */
    private static final Duration GREETING_PATIENCE = Duration.ofSeconds(2);

    /** Socket buffers hide how far a request has got, so silence is excused for as long as this many bytes a second need. */
    private static final int SLOWEST_LINK = 32 * 1024;

    private static final int IPROTO_REQUEST_TYPE = 0;
    private static final int IPROTO_SYNC = 1;
    private static final int IPROTO_EVAL = 8;
    private static final int IPROTO_TUPLE = 0x21;
    private static final int IPROTO_EXPR = 0x27;

    private final Endpoint endpoint;
    private final RequestFutureManager requests;
    private final CompletableFuture<Channel> login = new CompletableFuture<>();
    private final Set<CompletableFuture<?>> waiting = ConcurrentHashMap.newKeySet();
    private final Greeting greeting = new Greeting();
    private final Wire wire = new Wire();
    private final AtomicLong unansweredBytes = new AtomicLong();
    private final Channel channel;

    private Connection(Endpoint endpoint, EngineSettings settings, @Nullable SSLContext tls) {
        this.endpoint = endpoint;
        TarantoolClientConfig config = TarantoolClientConfig.builder()
                .withCredentials(new SimpleTarantoolCredentials(
                        settings.login().username(), settings.login().password()))
                .build();
        this.requests = new RequestFutureManager(config, NO_TIMERS);
        waiting.add(login);
        TarantoolChannelInitializer protocol =
                new TarantoolChannelInitializer(config, requests, new TarantoolVersionHolder(), login);
        ChannelFuture connecting = new Bootstrap()
                .group(LOOP)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel socket) {

                        if (tls != null) {
                            socket.pipeline()
                                    .addLast(encryption(tls, settings.tls().mode()));
                        }
                        socket.pipeline()
                                .addLast(wire)
                                .addLast(greeting)
                                .addLast(protocol)
                                .addLast(new Ending());
                    }
                })
                .connect(resolve(endpoint), endpoint.port());
        this.channel = connecting.channel();
        var unused = connecting.addListener(done -> {
            if (!done.isSuccess()) {
                login.completeExceptionally(done.cause());
            }
        });
    }

    /** Returns or fails within the connect timeout. */
    static Connection open(Endpoint endpoint, EngineSettings settings, @Nullable SSLContext tls) {
        if (settings.login().username().isEmpty()) {
            throw ConnectionFailures.loginRefused("");
        }
        long start = System.nanoTime();
        Connection connection = new Connection(endpoint, settings, tls);
        try {
            if (tls == null && connection.staysSilent()) {
                refuseOtherProduct(endpoint);
            }
            connection.await(connection.login, EngineSettings.CONNECT_TIMEOUT.minusNanos(System.nanoTime() - start));
            return connection;
        } catch (RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    /** Tarantool always speaks first. Returns when nothing else is recognised, as with a server that is only slow. */
    private static void refuseOtherProduct(Endpoint endpoint) {
        String answer = PortProbe.httpGet(endpoint, "/?query=");
        if (answer.startsWith("HTTP/")) {
            throw Failures.wrongProduct(answer.contains("ClickHouse") ? "ClickHouse" : "an HTTP server");
        }
        if (PortProbe.isPostgres(endpoint)) {
            throw Failures.wrongProduct(PortProbe.POSTGRES);
        }
    }

    public String version() {
        return greeting.version();
    }

    boolean isOpen() {
        return channel.isActive();
    }

    /** The timeout bounds the server's silence. Tuples that the script sends back are in the answer's field of that name. */
    public JsonNode call(Script script, Call call, String guard, Duration timeout) {
        ArrayValue returned = eval(
                script.text(), List.of(call.operation(), call.arguments().toString(), guard), call.tuples(), timeout);
        JsonNode answer = Json.tree(MAPPER.<Value, Object>fromValue(returned.get(0)));
        JsonNode body = answer.path(answer.has("failure") ? "failure" : "result");
        if (returned.getOrNilValue(1).isRawValue()) {
            ((ObjectNode) body).put("tuples", returned.get(1).asRawValue().asByteArray());
        }
        if (answer.has("failure")) {
            throw Failures.ofScript(body);
        }
        return body;
    }

    boolean answers() {
        try {
            eval("return true".getBytes(StandardCharsets.UTF_8), List.of(), List.of(), EngineSettings.READ_TIMEOUT);
            return true;
        } catch (EngineException failure) {
            return false;
        }
    }

    @Override
    public void close() {
        var unused = channel.close();
    }

    private ArrayValue eval(byte[] lua, List<String> arguments, List<ByteBuffer> tuples, Duration timeout) {
        TarantoolRequest request;
        ByteBuf packet;
        try {
            // The driver's request only gives the call its number.
            request = new TarantoolEvalRequest.Builder().withExpression("").build(MAPPER);
            packet = packet(request.getHeader().getSync(), lua, arguments, tuples);
        } catch (TarantoolProtocolException | IOException e) {
            throw new IllegalStateException("the request has its expression, and is written to memory", e);
        }
        CompletableFuture<ArrayValue> answer = requests.submitRequest(request, UNCONVERTED);
        waiting.add(answer);
        int bytes = packet.readableBytes();
        unansweredBytes.addAndGet(bytes);
        try {
            var unused = wire.send(packet).addListener(sent -> {
                if (!sent.isSuccess()) {
                    answer.completeExceptionally(sent.cause());
                }
            });
            return await(answer, timeout);
        } finally {
            unansweredBytes.addAndGet(-bytes);
        }
    }

    /** The driver's encoder would copy the tuples three times. They go as a string, which every version gives Lua as one. */
    private static ByteBuf packet(long sync, byte[] lua, List<String> arguments, List<ByteBuffer> tuples)
            throws IOException {
        ByteBuf tail = Unpooled.wrappedBuffer(tuples.toArray(ByteBuffer[]::new));
        try (MessageBufferPacker head = MessagePack.newDefaultBufferPacker()) {
            head.packMapHeader(2).packInt(IPROTO_REQUEST_TYPE).packInt(IPROTO_EVAL);
            head.packInt(IPROTO_SYNC).packLong(sync);
            head.packMapHeader(2)
                    .packInt(IPROTO_EXPR)
                    .packRawStringHeader(lua.length)
                    .writePayload(lua);
            head.packInt(IPROTO_TUPLE).packArrayHeader(arguments.size() + 1);
            for (String argument : arguments) {
                head.packString(argument);
            }
            head.packRawStringHeader(tail.readableBytes());
            byte[] start = head.toByteArray();
            ByteBuf length =
                    Unpooled.buffer(5).writeByte(MessagePack.Code.UINT32).writeInt(start.length + tail.readableBytes());
            return Unpooled.wrappedBuffer(length, Unpooled.wrappedBuffer(start), tail);
        }
    }

    private <T> T await(CompletableFuture<T> answer, Duration timeout) {
        try {
            return awaitWhileHeard(answer, timeout.toNanos());
        } catch (ExecutionException failure) {
            throw Failures.of(failure, endpoint);
        } catch (TimeoutException silence) {
            failAll(silence);
            throw Failures.of(silence, endpoint);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ConnectionFailures.unreachable(endpoint.toString(), "the call was interrupted", e);
        } finally {
            waiting.removeIf(CompletableFuture::isDone);
        }
    }

    private <T> T awaitWhileHeard(CompletableFuture<T> answer, long patience)
            throws ExecutionException, InterruptedException, TimeoutException {
        for (long wait = patience; ; ) {
            try {
                return answer.get(wait, TimeUnit.NANOSECONDS);
            } catch (TimeoutException late) {
                long sending = TimeUnit.SECONDS.toNanos(unansweredBytes.get() / SLOWEST_LINK);
                wait = patience + sending - (System.nanoTime() - wire.lastHeard);
                if (wait <= 0 || !login.isDone()) {
                    throw late;
                }
            }
        }
    }

    private boolean staysSilent() {
        boolean ended = login.handle((done, failure) -> true)
                .completeOnTimeout(false, GREETING_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return !ended && isOpen() && version().isEmpty();
    }

    private void failAll(Throwable cause) {
        waiting.forEach(answer -> answer.completeExceptionally(cause));
        close();
    }

    private SslHandler encryption(SSLContext tls, Tls.Mode mode) {
        SSLEngine engine = tls.createSSLEngine(endpoint.host(), endpoint.port());
        engine.setUseClientMode(true);
        if (mode == Tls.Mode.VERIFY_FULL) {
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            engine.setSSLParameters(parameters);
        }
        return new SslHandler(engine);
    }

    /** Resolves the name on the caller's thread, since a slow lookup on the event loop would hold up every datasource. */
    private static InetAddress resolve(Endpoint endpoint) {
        try {
            return InetAddress.getAllByName(endpoint.host())[0];
        } catch (UnknownHostException e) {
            throw Failures.of(e, endpoint);
        }
    }

    /** The driver sets a timer for each request and never cancels it, which would keep every answer in memory. */
    private static ScheduledExecutorService noTimers() {
        ScheduledExecutorService discarding =
                new ScheduledThreadPoolExecutor(0, new ThreadPoolExecutor.DiscardPolicy());
        discarding.shutdown();
        return discarding;
    }

    /** The driver's own mappers would decode the tuples as text. */
    private static MessagePackMapper unconverted() {
        MessagePackMapper mapper = new DefaultMessagePackMapper();
        mapper.registerValueConverter(ValueType.ARRAY, ArrayValue.class, (ArrayValue returned) -> returned);
        return mapper;
    }

    /** Below the driver's handlers, where requests are bytes and part of an answer is a sign of life. */
    private static final class Wire extends ChannelInboundHandlerAdapter {
        private volatile @Nullable ChannelHandlerContext place;
        private volatile long lastHeard = System.nanoTime();

        ChannelFuture send(ByteBuf packet) {
            return requireNonNull(place).writeAndFlush(packet);
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            place = context;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            lastHeard = System.nanoTime();
            context.fireChannelRead(bytes);
        }
    }

    /** Last in the pipeline: whatever ends the connection ends the calls that wait on it. */
    private final class Ending extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            failAll(cause);
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            failAll(new IOException("closed"));
        }
    }
}
