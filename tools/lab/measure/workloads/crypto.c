// SPDX-License-Identifier: GPL-2.0
/* OpenSSL's ciphers, digests and big numbers, which are mostly assembly. */
#include <err.h>
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <stdlib.h>

#define RECORD_BYTES	16384
#define NR_RECORDS	8
#define NUMBER_BYTES	128

static unsigned char record[RECORD_BYTES];

static void must(int ok, const char *what)
{
	if (!ok)
		errx(1, "%s failed", what);
}

static void encrypt(const EVP_CIPHER *cipher)
{
	static const unsigned char key[32] = { 1 }, nonce[16] = { 2 };
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	int size;

	must(EVP_EncryptInit(context, cipher, key, nonce), "EVP_EncryptInit");
	for (int i = 0; i < NR_RECORDS; i++)
		must(EVP_EncryptUpdate(context, record, &size, record, RECORD_BYTES),
		     "EVP_EncryptUpdate");
	EVP_CIPHER_CTX_free(context);
}

static void digest(const EVP_MD *method)
{
	for (int i = 0; i < NR_RECORDS; i++)
		must(EVP_Digest(record, RECORD_BYTES, record, NULL, method, NULL), "EVP_Digest");
}

/* Half of an RSA-2048 signature. */
static void exponentiate(void)
{
	struct bignum_ctx *context = BN_CTX_new();
	struct bignum_st *numbers[3];

	for (int i = 0; i < 3; i++)
		numbers[i] = BN_bin2bn(record + i * NUMBER_BYTES, NUMBER_BYTES, NULL);
	BN_set_bit(numbers[2], 0);
	BN_set_bit(numbers[2], NUMBER_BYTES * 8 - 1);
	must(BN_mod_exp_mont_consttime(numbers[0], numbers[0], numbers[1], numbers[2], context,
				       NULL), "BN_mod_exp_mont_consttime");
	for (int i = 0; i < 3; i++)
		BN_free(numbers[i]);
	BN_CTX_free(context);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: crypto ROUNDS");
	for (long round = atol(argv[1]); round > 0; round--) {
		encrypt(EVP_aes_128_gcm());
		encrypt(EVP_chacha20_poly1305());
		digest(EVP_sha256());
		digest(EVP_sha512());
		exponentiate();
	}
	return 0;
}
