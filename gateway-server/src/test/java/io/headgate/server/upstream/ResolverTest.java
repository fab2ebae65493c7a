package io.headgate.server.upstream;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against a name server on loopback that knows one name. */
class ResolverTest {
    private static final String KNOWN = "api.provider.test";

    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private Resolver resolver;

    @BeforeEach
    void startNameServer() {
        Channel server = new Bootstrap()
                .group(loops)
                .channel(NioDatagramChannel.class)
                .handler(new DatagramDnsQueryDecoder())
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        server.pipeline().addLast(new DatagramDnsResponseEncoder(), new NameServer());
        resolver = new Resolver(
                () -> new SingletonDnsServerAddressStreamProvider((InetSocketAddress) server.localAddress()));
    }

    @AfterEach
    void stop() {
        resolver.close();
        loops.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
    }

    private List<String> resolve(String host) throws Exception {
        return resolver.resolve(host, loops.next()).get(1, MINUTES).stream()
                .map(InetAddress::getHostAddress)
                .toList();
    }

    @Test
    void aNameGivesAllItsAddressesAndOneCacheServesEveryLoop() throws Exception {
        assertThat(resolve(KNOWN)).containsExactly("127.0.0.2", "127.0.0.3");
        assertThat(resolve(KNOWN)).containsExactly("127.0.0.2", "127.0.0.3");
        assertThat(asked).containsOnlyOnce(KNOWN + ".");
    }

    @Test
    void anUnknownNameFails() {
        assertThatThrownBy(() -> resolve("absent.test")).hasCauseInstanceOf(UnknownHostException.class);
    }

    @Test
    void anAddressNeedsNoNameServer() throws Exception {
        assertThat(resolve("127.0.0.9")).containsExactly("127.0.0.9");
        assertThat(asked).isEmpty();
    }

    private final class NameServer extends SimpleChannelInboundHandler<DatagramDnsQuery> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, DatagramDnsQuery query) {
            DnsRecord question = query.recordAt(DnsSection.QUESTION);
            DatagramDnsResponse response = new DatagramDnsResponse(query.recipient(), query.sender(), query.id());
            response.addRecord(DnsSection.QUESTION, question);
            if (!question.name().equals(KNOWN + ".")) {
                response.setCode(DnsResponseCode.NXDOMAIN);
            } else if (question.type().equals(DnsRecordType.A)) {
                asked.add(question.name());
                for (byte last : new byte[] {2, 3}) {
                    response.addRecord(
                            DnsSection.ANSWER,
                            new DefaultDnsRawRecord(
                                    question.name(), DnsRecordType.A, 3600, Unpooled.wrappedBuffer(new byte[] {
                                        127, 0, 0, last
                                    })));
                }
            }
            context.writeAndFlush(response);
        }
    }
}
