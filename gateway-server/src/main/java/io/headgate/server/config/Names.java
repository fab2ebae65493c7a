package io.headgate.server.config;

import io.headgate.core.config.ModelMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names that operators give, and the names of models. */
public final class Names {
    public static final String RULE =
            "a name has up to 64 ASCII letters, digits and _ . @ -, and starts with a letter, a digit or _";

    /** Safe as it stands in a header, a URL's path, a metric label and a Redis key. */
    private static final Pattern NAME = Pattern.compile("\\w[\\w.@-]{0,63}");

    /** Commas, curly quotes and invisible characters come from pasting, and would match no model. */
    private static final Pattern MODEL = Pattern.compile("[^,\\p{C}\\p{Pi}\\p{Pf}\\u00A0]{1,256}");

    private Names() {}

    public static boolean isValid(String name) {
        return NAME.matcher(name).matches();
    }

    /** The name of an entry in a list, which must differ from the names in {@code taken}, and joins them. */
    static String unique(Setting setting, Map<String, Setting> taken) {
        String name = name(setting, "");
        if (name.isEmpty()) {
            setting.problem("is missing; give each entry a name");
            return name;
        }
        Setting earlier = taken.putIfAbsent(name, setting);
        if (earlier != null) {
            setting.problem("the name " + setting.quoted() + " is already used on line " + earlier.line()
                    + "; rename one of the two");
        }
        return name;
    }

    static String name(Setting setting, String fallback) {
        String text = setting.text();
        return text == null ? fallback : checkName(text, setting);
    }

    static String checkName(String name, Setting where) {
        if (!isValid(name)) {
            where.problem(RULE + "; rename it");
        }
        return name;
    }

    /** One model's name, never a pattern. */
    static @Nullable String model(Setting setting) {
        String text = setting.text();
        if (text != null && text.contains("*")) {
            setting.expected("one model's name, without *");
        }
        return text == null ? null : checkModel(text, setting);
    }

    static String checkModel(String nameOrPattern, Setting where) {
        if (!MODEL.matcher(nameOrPattern).matches()) {
            where.problem("a model's name cannot hold a comma, a curly quote or an invisible character;"
                    + " retype it, and write several as [one, another]");
        }
        return nameOrPattern;
    }

    /** Names and patterns; all models if there are none. */
    static ModelMap modelList(Setting setting) {
        Map<String, String> models = new LinkedHashMap<>();
        for (Setting item : setting.items()) {
            String text = item.text();
            if (text == null) {
                item.expected("a model's name or a pattern");
            } else {
                models.put(checkModel(text, item), text);
            }
        }
        return modelMap(setting, models);
    }

    /** As {@link #modelList}, or a map from the caller's name to the provider's. */
    static ModelMap modelListOrMap(Setting setting) {
        if (!setting.isMap()) {
            return modelList(setting);
        }
        Map<String, String> models = new LinkedHashMap<>();
        setting.entries().forEach((name, target) -> {
            String renamed = name.equals(target.text()) ? name : model(target);
            models.put(checkModel(name, target), renamed == null ? name : renamed);
        });
        return modelMap(setting, models);
    }

    private static ModelMap modelMap(Setting setting, Map<String, String> models) {
        if (!setting.isGiven()) {
            return ModelMap.ALL;
        }
        if (models.keySet().stream().allMatch(name -> name.startsWith("!"))) {
            setting.problem("includes no model; add a name, or \"*\" for all of them");
        }
        return new ModelMap(models);
    }
}
