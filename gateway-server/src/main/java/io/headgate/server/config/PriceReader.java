package io.headgate.server.config;

import io.headgate.core.config.Price;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code prices} map. */
final class PriceReader {
    private static final double HIGHEST_PRICE = 1e9;

    private PriceReader() {}

    static Map<String, Price> read(Setting setting) {
        Map<String, Price> prices = new LinkedHashMap<>();
        setting.entries().forEach((model, entry) -> {
            Section price = entry.section();
            double input = requiredPrice(price.get("input"));
            prices.put(
                    Names.checkModel(model, entry),
                    new Price(
                            input,
                            Quantities.decimal(price.get("cached_input"), input, 0, HIGHEST_PRICE),
                            Quantities.decimal(price.get("cache_write"), input, 0, HIGHEST_PRICE),
                            requiredPrice(price.get("output"))));
        });
        return Collections.unmodifiableMap(prices);
    }

    private static double requiredPrice(Setting setting) {
        if (setting.text() == null) {
            setting.problem("is missing; give the price of a million tokens, or 0 if they are free");
        }
        return Quantities.decimal(setting, 0, 0, HIGHEST_PRICE);
    }
}
