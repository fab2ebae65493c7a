package io.headgate.admin.traffic;

import io.headgate.core.call.Label;
import java.util.Arrays;

/** The words that stand for things in metrics, the admin API and the usage log. */
public final class Labels {
    /** Stands for all the names that did not get a label of their own. */
    public static final String OTHER = "(other)";

    /** Stands for a client, class, model or channel that the call did not have. */
    public static final String NONE = "(none)";

    private static final ClassValue<String[]> LOWER_CASE = new ClassValue<>() {
        @Override
        protected String[] computeValue(Class<?> type) {
            return Arrays.stream(type.getEnumConstants())
                    .map(constant -> Label.of((Enum<?>) constant))
                    .toArray(String[]::new);
        }
    };

    private Labels() {}

    @SuppressWarnings("EnumOrdinal") // The ordinal only indexes a cache that was built from the same enum.
    public static String of(Enum<?> constant) {
        return LOWER_CASE.get(constant.getDeclaringClass())[constant.ordinal()];
    }

    public static String orNone(String name) {
        return name.isEmpty() ? NONE : name;
    }
}
