package io.headgate.core;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.io.File;
import java.net.URI;
import java.time.Clock;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Decisions must replay from a seed, so nothing in this module may reach outside its arguments. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.headgate.core");

    private static final ArchRule NO_IO_OR_LIBRARIES = classes()
            .should()
            .onlyDependOnClassesThat(resideInAnyPackage(
                            "io.headgate.core..",
                            "org.jspecify..",
                            "java.lang..",
                            "java.math",
                            "java.time..",
                            "java.util",
                            "java.util.function",
                            "java.util.random",
                            "java.util.regex",
                            "java.util.stream")
                    .or(equivalentTo(URI.class))
                    .or(equivalentTo(TimeUnit.class))
                    .or(describe(
                            "arrays of primitives",
                            type -> type.getBaseComponentType().isPrimitive())));

    private static final ArchRule NO_THREADS_CLOCK_OR_CHANCE = noClasses()
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(
                    Thread.class,
                    Runtime.class,
                    ProcessBuilder.class,
                    Timer.class,
                    Clock.class,
                    Random.class,
                    SplittableRandom.class)
            .orShould()
            .accessTargetWhere(describe("the system's clock, environment or randomness", ArchitectureTest::isAmbient));

    private static boolean isAmbient(JavaAccess<?> access) {
        JavaClass owner = access.getTargetOwner();
        String name = access.getName();
        return (owner.isEquivalentTo(System.class) && !name.equals("arraycopy"))
                || (owner.getPackageName().equals("java.time") && name.equals("now"))
                || (name.equals("random") && owner.getPackageName().equals("java.lang"))
                || name.startsWith("parallel");
    }

    @Test
    void usesNoIoAndNoLibrary() {
        NO_IO_OR_LIBRARIES.check(CORE);
    }

    @Test
    void usesNoThreadNoClockAndNoRandomnessOfItsOwn() {
        NO_THREADS_CLOCK_OR_CHANCE.check(CORE);
    }

    @Test
    void theRulesCatchAClassThatBreaksThem() {
        JavaClasses offender = new ClassFileImporter().importClasses(Offender.class);

        assertThat(NO_IO_OR_LIBRARIES.evaluate(offender).hasViolation()).isTrue();
        assertThat(NO_THREADS_CLOCK_OR_CHANCE.evaluate(offender).hasViolation()).isTrue();
    }

    static final class Offender {
        boolean isFresh(File file) {
            return file.lastModified() > System.currentTimeMillis();
        }
    }
}
