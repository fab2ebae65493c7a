package io.headgate.server.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headgate.core.config.Durations;
import io.headgate.server.demo.Demo;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Runs the gateway against simulated providers under overload. Needs no key and no network.")
final class DemoCommand implements Callable<Integer> {
    private static final long CLEAN_UP_SECONDS = 10;

    @Option(names = "--duration", paramLabel = "TIME", description = "How long to run, such as 30s or 5m. Default: 1h.")
    private String duration = "1h";

    @Override
    public Integer call() throws IOException, InterruptedException {
        long nanos = Durations.parseNanosOrSeconds(duration);
        if (nanos <= 0) {
            throw new IllegalArgumentException("--duration takes a time such as 30s or 5m, not " + duration);
        }
        Demo demo = new Demo(System.out, Ansi.AUTO.enabled());
        CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            demo.stop();
            cleanedUp.completeOnTimeout(false, CLEAN_UP_SECONDS, SECONDS).join();
        }));
        try {
            demo.run(Duration.ofNanos(nanos));
        } finally {
            cleanedUp.complete(true);
        }
        return 0;
    }
}
