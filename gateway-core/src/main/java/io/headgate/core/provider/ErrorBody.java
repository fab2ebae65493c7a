package io.headgate.core.provider;

import java.util.Map;

/**
 * What a provider's error says, whatever envelope it came in. A part that is missing is empty.
 *
 * @param details the values nested deeper in the error, by their own lower-case name, such as "quotaid"; values that
 *     share a name are joined with spaces
 */
public record ErrorBody(String type, String code, String message, Map<String, String> details) {

    String detail(String name) {
        return details.getOrDefault(name, "");
    }
}
