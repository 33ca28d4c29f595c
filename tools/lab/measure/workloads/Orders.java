// SPDX-License-Identifier: GPL-2.0
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Recursion, virtual calls and collections, in the interpreter and then the JIT. */
public class Orders {
	interface Item {
		long price(Map<Integer, Long> totals);
	}

	static final class Part implements Item {
		final int code;

		Part(int code) {
			this.code = code;
		}

		public long price(Map<Integer, Long> totals) {
			long total = totals.getOrDefault(code % 53, 0L) + Integer.toString(code).hashCode();

			totals.put(code % 53, total);
			return total % 1000;
		}
	}

	static final class Kit implements Item {
		final List<Item> items = new ArrayList<>();

		public long price(Map<Integer, Long> totals) {
			long sum = 0;

			for (Item item : items)
				sum += item.price(totals);
			return sum;
		}
	}

	static Item order(int depth, int seed) {
		if (depth == 0)
			return new Part(seed);

		Kit kit = new Kit();

		for (int i = 0; i < 2; i++)
			kit.items.add(order(depth - 1, seed * 5 % 10007 + i));
		return kit;
	}

	public static void main(String[] arguments) {
		for (int round = Integer.parseInt(arguments[0]); round > 0; round--)
			System.out.println(order(10, round).price(new TreeMap<>()));
	}
}
