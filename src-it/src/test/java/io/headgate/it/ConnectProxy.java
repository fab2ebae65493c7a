package io.headgate.it;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP proxy on loopback that tunnels to one loopback port and refuses every other. */
final class ConnectProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<RawHttp.Message> requests = new CopyOnWriteArrayList<>();
    private final int allowedPort;

    ConnectProxy(int allowedPort) throws IOException {
        this.allowedPort = allowedPort;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private void inBackground(SocketWork work) {
        threads.execute(() -> {
            try {
                work.run();
            } catch (IOException e) {
                // One side closed, which is how every tunnel ends.
            }
        });
    }

    private void serve(Socket client) throws IOException {
        try (RawHttp peer = new RawHttp(client)) {
            RawHttp.Message request = peer.readHead();
            requests.add(request);
            if (!request.firstLine().endsWith(":" + allowedPort + " HTTP/1.1")) {
                peer.write("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
                return;
            }
            try (Socket origin = new Socket(InetAddress.getLoopbackAddress(), allowedPort)) {
                peer.write("HTTP/1.1 200 Connection established\r\n\r\n");
                inBackground(() -> origin.getInputStream().transferTo(client.getOutputStream()));
                client.getInputStream().transferTo(origin.getOutputStream());
            }
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    List<RawHttp.Message> requests() {
        return requests;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
