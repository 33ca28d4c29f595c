// SPDX-License-Identifier: GPL-2.0
/* Containers, virtual calls and exceptions in three threads, for ever. */
#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

struct Node {
	virtual ~Node() = default;
	virtual long value() const = 0;
};

struct Number : Node {
	long number;

	explicit Number(long n) : number(n) {}

	long value() const override
	{
		if (number % 101 == 0)
			throw std::range_error("unlucky " + std::to_string(number));
		return number;
	}
};

struct Sum : Node {
	std::unique_ptr<Node> left, right;

	long value() const override { return left->value() + right->value(); }
};

static std::unique_ptr<Node> tree(long seed, int depth)
{
	if (!depth)
		return std::make_unique<Number>(seed);

	auto sum = std::make_unique<Sum>();

	sum->left = tree(seed * 3 % 1009, depth - 1);
	sum->right = tree(seed * 5 % 1013, depth - 1);
	return sum;
}

static void work(long seed)
{
	static std::mutex output;

	for (;; seed = seed % 1000 + 1) {
		std::map<std::string, long> results;
		std::vector<std::string> keys;

		for (long n = seed; n < seed + 20; n++) {
			std::ostringstream key;

			try {
				key << tree(n, 4)->value() / 7.0;
			} catch (const std::exception &error) {
				key << error.what();
			}
			results[key.str()] += n;
			keys.push_back(key.str());
		}
		std::sort(keys.begin(), keys.end());

		std::lock_guard<std::mutex> guard(output);

		std::cout << keys.front() << results.size() << std::endl;
	}
}

int main()
{
	std::thread first(work, 1), second(work, 300);

	work(600);
}
