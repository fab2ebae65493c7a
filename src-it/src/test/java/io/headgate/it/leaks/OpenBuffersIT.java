package io.headgate.it.leaks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every other test relies on this count, so it must be seen to catch a leak. */
class OpenBuffersIT {
    static final class Leaky {
        public static void main(String[] args) {
            ByteBufAllocator allocator = ByteBufAllocator.DEFAULT;
            allocator.compositeBuffer().addComponent(allocator.ioBuffer()).release();
            allocator.heapBuffer();
            ByteBuf shared = allocator.ioBuffer();
            shared.retain();
            shared.release();
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void countsTheBuffersThatAHaltedJvmNeverReleased(@TempDir Path folder) throws Exception {
        OpenBuffers open = new OpenBuffers(folder);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process leaky = new ProcessBuilder(java, open.jvmOption(), "-cp", classPath, Leaky.class.getName())
                .redirectErrorStream(true)
                .start();
        byte[] output = leaky.getInputStream().readAllBytes();
        assertThat(leaky.waitFor()).as(new String(output, UTF_8)).isZero();
        assertThat(open.count()).isEqualTo(2);
    }
}
